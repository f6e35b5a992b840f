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

use super::add_late;

/// Draws over whatever is nearer to the camera.
#[derive(Asset, AsBindGroup, Reflect, Clone, Default)]
pub struct SeeThrough {}

impl MaterialExtension for SeeThrough {
    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        _: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        if let Some(depth) = &mut descriptor.depth_stencil {
            (depth.depth_compare, depth.bias) = (Some(CompareFunction::Always), default());
        }
        Ok(())
    }
}

/// Keeps a material's depth bias for sorting only. A pipeline for lines may not have one.
#[derive(Asset, AsBindGroup, Reflect, Clone, Default)]
pub struct Unbiased {}

impl MaterialExtension for Unbiased {
    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        _: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        if let Some(depth) = &mut descriptor.depth_stencil {
            depth.bias = default();
        }
        Ok(())
    }
}

type SeeThroughMaterial = ExtendedMaterial<StandardMaterial, SeeThrough>;
type PlainMaterial = ExtendedMaterial<StandardMaterial, Unbiased>;

/// Each for cells, then for the lines over them.
#[derive(Resource)]
pub struct Materials {
    plain: [Handle<PlainMaterial>; 2],
    see_through: [Handle<SeeThroughMaterial>; 2],
}

impl Materials {
    pub fn apply(&self, entity: &mut EntityCommands, is_lines: bool, sees_through: bool) {
        if sees_through {
            entity.insert(MeshMaterial3d(self.see_through[usize::from(is_lines)].clone()));
        } else {
            entity.insert(MeshMaterial3d(self.plain[usize::from(is_lines)].clone()));
        }
    }
}

pub fn install(app: &mut App) {
    add_late::<MaterialPlugin<SeeThroughMaterial>>(app);
    add_late::<MaterialPlugin<PlainMaterial>>(app);
    // Those plugins have added these, which are just as late.
    ErasedRenderAssetPlugin::<MeshMaterial3d<PlainMaterial>>::default().finish(app);
    ErasedRenderAssetPlugin::<MeshMaterial3d<SeeThroughMaterial>>::default().finish(app);
    let world = app.world_mut();
    let base = StandardMaterial {
        base_color_texture: Some(world.resource_mut::<Assets<Image>>().add(cell_texture())),
        alpha_mode: AlphaMode::Blend,
        unlit: true,
        fog_enabled: false,
        cull_mode: None,
        ..default()
    };
    // The bias sorts lines after the cells of every patch.
    let bases = [base.clone(), StandardMaterial { depth_bias: 1000.0, ..base }];
    let materials = Materials {
        plain: bases
            .clone()
            .map(|base| world.add_asset(ExtendedMaterial { base, extension: Unbiased {} })),
        see_through: bases
            .map(|base| world.add_asset(ExtendedMaterial { base, extension: SeeThrough {} })),
    };
    world.insert_resource(materials);
}

/// One cell with a faint rim. It repeats, so that a whole row of cells can be one quad.
fn cell_texture() -> Image {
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
    image.data = Some(texels.flat_map(|alpha| [255, 255, 255, alpha as u8]).collect());
    image.texture_descriptor.mip_level_count = levels;
    image.sampler = ImageSampler::Descriptor(ImageSamplerDescriptor {
        address_mode_u: ImageAddressMode::Repeat,
        address_mode_v: ImageAddressMode::Repeat,
        ..ImageSamplerDescriptor::linear()
    });
    image
}
