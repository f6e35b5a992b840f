//! Writes a whole file or none.

use std::{io, path::Path};

#[cfg(not(target_arch = "wasm32"))]
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    use std::{fs, io::Write};

    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Made as any file is, since a temporary one could be read by its owner only.
    let mut draft = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
    if let Ok(old) = fs::metadata(path) {
        if old.permissions().readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}

/// A page has no files, so the browser is offered a download.
#[cfg(target_arch = "wasm32")]
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    use web_sys::{
        Blob, HtmlAnchorElement, Url, js_sys,
        wasm_bindgen::{JsCast, JsValue},
    };

    let offer = || -> Result<(), JsValue> {
        let page =
            web_sys::window().and_then(|window| window.document()).ok_or("there is no page")?;
        let blob = Blob::new_with_u8_array_sequence(&js_sys::Array::of1(
            &js_sys::Uint8Array::from(bytes),
        ))?;
        let link: HtmlAnchorElement = page.create_element("a")?.dyn_into()?;
        link.set_href(&Url::create_object_url_with_blob(&blob)?);
        link.set_download(&path.file_name().unwrap_or_default().to_string_lossy());
        link.click();
        Url::revoke_object_url(&link.href())
    };
    offer()
        .map_err(|error| io::Error::other(format!("the browser refused the download: {error:?}")))
}
