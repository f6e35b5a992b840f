# Sourced by the scripts that build for other machines. They get a target from rustup or micromamba.

# Makes `cargo` able to build for these targets.
need_targets() {
    timeout 120 rustup target add "$@" > /dev/null 2>&1 && return
    local toolchain="$HOME/.cache/bevy_navgrid/toolchain" target packages=(rust=1.96.0)
    for target in wasm32-unknown-unknown x86_64-pc-windows-msvc; do
        packages+=("rust-std-$target=1.96.0")
    done
    [ -x "$toolchain/bin/cargo" ] || micromamba create -y -q -p "$toolchain" -c conda-forge "${packages[@]}"
    export PATH="$toolchain/bin:$PATH"
}
