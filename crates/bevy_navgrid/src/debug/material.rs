//! The material of the cells.

use bevy::{
    asset::RenderAssetUsages,
    image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor},
    mesh::MeshVertexBufferLayoutRef,
    pbr::{ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline},
    prelude::*,
    render::erased_render_asset::ErasedRenderAssetPlugin,
    render::render_resource::{
        AsBindGroup, CompareFunction, Extent3d, RenderPipelineDescriptor,
        SpecializedMeshPipelineError, TextureDimension, TextureFormat,
    },
};

use super::late::add_late;

/// How cells and lines are tested against the depth buffer.
#[derive(Asset, AsBindGroup, Reflect, Clone, Default)]
#[bind_group_data(bool)]
pub struct Depth {
    /// Draws over whatever is nearer to the camera.
    sees_through: bool,
}

impl From<&Depth> for bool {
    fn from(depth: &Depth) -> Self {
        depth.sees_through
    }
}

impl MaterialExtension for Depth {
    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        MaterialExtensionKey { bind_group_data: sees_through, .. }: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        if let Some(depth) = &mut descriptor.depth_stencil {
            // The material's bias is for sorting only. A pipeline for lines may not have one.
            depth.bias = default();
            if sees_through {
                depth.depth_compare = Some(CompareFunction::Always);
            }
        }
        Ok(())
    }
}

type CellMaterial = ExtendedMaterial<StandardMaterial, Depth>;

/// Each for cells, then for the lines over them.
#[derive(Resource)]
pub struct Materials {
    plain: [Handle<CellMaterial>; 2],
    see_through: [Handle<CellMaterial>; 2],
}

impl Materials {
    pub fn apply(&self, entity: &mut EntityCommands, is_lines: bool, sees_through: bool) {
        let pair = if sees_through { &self.see_through } else { &self.plain };
        entity.insert(MeshMaterial3d(pair[usize::from(is_lines)].clone()));
    }
}

pub fn install(app: &mut App) {
    add_late::<MaterialPlugin<CellMaterial>>(app);
    // That plugin has added this one, which is just as late.
    ErasedRenderAssetPlugin::<MeshMaterial3d<CellMaterial>>::default().finish(app);
    let world = app.world_mut();
    let [plain, see_through] = [false, true].map(|sees_through| {
        // Walls and roofs that showed through a slice's cells would muddy their colours.
        let base = StandardMaterial {
            base_color: Color::WHITE.with_alpha(if sees_through { 1.0 } else { 0.9 }),
            base_color_texture: Some(world.add_asset(cell_texture(sees_through))),
            alpha_mode: AlphaMode::Blend,
            unlit: true,
            fog_enabled: false,
            cull_mode: None,
            ..default()
        };
        // A slice's cells are drawn with the opaque things, so that gizmos come after them.
        let alpha_mode = if sees_through { AlphaMode::Mask(0.01) } else { AlphaMode::Blend };
        let cells = StandardMaterial { alpha_mode, ..base.clone() };
        // The bias sorts lines after the cells of every patch.
        [cells, StandardMaterial { depth_bias: 1000.0, ..base }]
            .map(|base| world.add_asset(CellMaterial { base, extension: Depth { sees_through } }))
    });
    world.insert_resource(Materials { plain, see_through });
}

/// For cells and lines in a plane. They lie over the game's sprites, so those show through.
#[derive(Resource)]
pub struct FlatMaterial(pub MeshMaterial2d<ColorMaterial>);

pub fn install_flat(app: &mut App) {
    let world = app.world_mut();
    if world.contains_resource::<Assets<ColorMaterial>>() {
        let texture = Some(world.add_asset(cell_texture(false)));
        let tint = ColorMaterial::from_color(Color::WHITE.with_alpha(0.4));
        let material = world.add_asset(ColorMaterial { texture, ..tint });
        world.insert_resource(FlatMaterial(MeshMaterial2d(material)));
    }
}

/// One cell with a faint rim. It repeats, so that a whole row of cells can be one quad.
fn cell_texture(is_opaque: bool) -> Image {
    const SIDE: u32 = 16;
    let size = Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 };
    let mut image = Image::new_uninit(
        size,
        TextureDimension::D2,
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::RENDER_WORLD,
    );
    let levels = SIDE.ilog2() + 1;
    let texels = (0..levels).flat_map(|level| {
        let side = SIDE >> level;
        // The share of a texel, along one axis, that is not rim.
        let inside = move |at: u32| {
            1.0 - (u32::from(at == 0) + u32::from(at == side - 1)) as f32 * side as f32
                / SIDE as f32
        };
        (0..side * side).map(move |at| 70.0 + 185.0 * inside(at % side) * inside(at / side))
    });
    let texel = |inside: u8| {
        if is_opaque {
            [128 + inside / 2, 128 + inside / 2, 128 + inside / 2, 255]
        } else {
            [255, 255, 255, inside]
        }
    };
    image.data = Some(texels.flat_map(|inside| texel(inside as u8)).collect());
    image.texture_descriptor.mip_level_count = levels;
    image.sampler = ImageSampler::Descriptor(ImageSamplerDescriptor {
        address_mode_u: ImageAddressMode::Repeat,
        address_mode_v: ImageAddressMode::Repeat,
        ..ImageSamplerDescriptor::linear()
    });
    image
}
