//! Two factions haul ore from the nearest mine to the nearest of their own stores that has room.

use bevy::prelude::*;
use bevy_navgrid::prelude::*;
use bevy_rapier3d::prelude::*;
use clap::Parser;
use navgrid_examples::{Help, Launch, Mode, Orbit, Paint, Shutter, block, figure};

/// Two factions, each with its own gate, its own ground and its own stores.
#[derive(Parser)]
struct Cli {
    #[command(flatten)]
    launch: Launch,
}

/// The loads that fill a store, and the seconds after which it is empty again.
const FULL: u32 = 3;
const EMPTIED_AFTER: f32 = 20.0;

#[derive(Component)]
struct Faction {
    name: &'static str,
    color: Color,
    delivered: u32,
}

/// The faction's entity is also the set of its stores.
#[derive(Component)]
struct Member(Entity);

#[derive(Component, Default)]
struct Store {
    loads: u32,
    full_for: f32,
}

#[derive(Resource)]
struct Mines(Entity);

fn main() -> AppExit {
    (Cli::parse().launch.app("colony"))
        .add_plugins((RapierPhysicsPlugin::<NoUserData>::default(), NavGridPlugin::default()))
        .insert_resource(Orbit { pitch: 1.1, ..Orbit::around(Vec3::ZERO, 66.0) })
        .insert_resource(Help(&[("View page", "pick a faction's key, or its field")]))
        .add_systems(Startup, set_up)
        .add_systems(Update, (raise_gates, empty_stores, follow_stores, report))
        .add_observer(haul)
        .run()
}

fn standing(x: f32, z: f32, size: Vec3, color: Color) -> impl Bundle {
    block(Transform::from_xyz(x, size.y / 2.0, z), size, color)
}

fn set_up(mut commands: Commands, mut debug: ResMut<NavGridDebug>) {
    let (stone, moss) = (Color::srgb_u8(120, 126, 140), Color::srgb_u8(70, 80, 50));
    commands.spawn(block(Transform::from_xyz(0.0, -0.25, 0.0), Vec3::new(40.0, 0.5, 28.0), stone));
    commands.spawn((standing(0.0, 0.0, Vec3::new(10.0, 0.01, 9.0), moss), NavArea::new("swamp")));
    let mines = commands.spawn(Name::new("Mines")).id();
    commands.insert_resource(Mines(mines));
    for (x, z) in [(0.0, 0.0), (-3.0, -11.0), (3.0, 11.0)] {
        commands.spawn((
            standing(x, z, Vec3::splat(2.0), Color::srgb_u8(60, 50, 50)),
            NavGoalOf(mines),
        ));
    }

    for (name, color, side) in [
        ("frogs", Color::srgb_u8(60, 170, 230), -1.0),
        ("miners", Color::srgb_u8(230, 120, 40), 1.0),
    ] {
        let filter = NavFilter::default().with_key(name);
        let filter = if name == "frogs" { filter.with_area_cost("swamp", 1.0) } else { filter };
        let field = FieldRequest::new([], 60.0).with_filter(filter.clone()).with_refresh(true);
        let faction =
            commands.spawn((Name::new(name), Faction { name, color, delivered: 0 }, field)).id();
        if debug.field.is_none() {
            (debug.field, debug.filter) = (Some(faction), filter.clone());
        }

        // A wall with the faction's gate, and at its end a border that only the faction crosses.
        for (z, length) in [(-7.5, 13.0), (5.5, 9.0)] {
            commands.spawn(standing(11.0 * side, z, Vec3::new(0.3, 2.2, length), stone));
        }
        let leaf = standing(11.0 * side, 0.0, Vec3::new(0.15, 2.2, 2.0), color);
        commands.spawn((
            Name::new(format!("Gate of the {name}")),
            leaf,
            NavGate::locked(name).with_swing(0.0),
        ));
        let border = CostZone::rectangle(Vec2::new(0.5, 4.0), Cost::Impassable).unless_key(name);
        commands.spawn((
            Name::new(format!("Border of the {name}")),
            Transform::from_xyz(11.0 * side, 0.0, 12.0),
            border,
        ));

        let inside =
            [14.5, 18.0].into_iter().flat_map(|x| [-11.0, -6.5, 4.0, 8.5].map(|z| (x * side, z)));
        // These lie near the mines, but the last is behind the other faction's wall.
        for (x, z) in inside.chain([(8.5 * side, -11.5), (8.5 * side, 6.0), (-12.5 * side, -3.5)]) {
            commands.spawn((
                standing(x, z, Vec3::ONE, color),
                Store::default(),
                Member(faction),
                NavGoalOf(faction),
            ));
        }
        for nth in 0..8 {
            let feet = Vec3::new(
                (14.0 + (nth / 2) as f32 * 1.2) * side,
                0.0,
                (nth % 2) as f32 * 1.2 - 0.6,
            );
            let agent = NavAgent::default().with_origin_height(0.9).with_filter(filter.clone());
            commands.spawn((
                figure(feet, 0.4, 1.8, color),
                agent,
                Member(faction),
                NavTarget::nearest_of(mines).within(1.0),
            ));
        }
    }
}

/// A gate stays up for as long as anyone needs it.
fn raise_gates(mut gates: Query<(&mut Transform, &NavGateStatus)>, time: Res<Time>) {
    for (mut transform, status) in &mut gates {
        let wanted = transform.translation.with_y(if status.users.is_empty() { 1.1 } else { 3.2 });
        transform.set_if_neq(
            transform.with_translation(
                transform.translation.move_towards(wanted, 3.0 * time.delta_secs()),
            ),
        );
    }
}

fn haul(
    arrived: On<Arrived>,
    mut commands: Commands,
    haulers: Query<(&NavMotion, &Member)>,
    mut stores: Query<&mut Store>,
    mut factions: Query<&mut Faction>,
    mines: Res<Mines>,
) -> Result {
    let (motion, &Member(faction)) = haulers.get(arrived.entity)?;
    let mut next = faction;
    if let Some(chosen) = motion.chosen_goal()
        && let Ok(mut store) = stores.get_mut(chosen)
    {
        (store.loads, next) = (store.loads + 1, mines.0);
        factions.get_mut(faction)?.delivered += 1;
        // It leaves the set, so those who were on their way to it choose another.
        if store.loads >= FULL {
            commands.entity(chosen).remove::<NavGoalOf>().insert(Paint(Color::WHITE));
        }
    }
    commands.entity(arrived.entity).insert(NavTarget::nearest_of(next).within(1.0));
    Ok(())
}

fn empty_stores(
    mut commands: Commands,
    mut full: Query<(Entity, &mut Store, &Member), Without<NavGoalOf>>,
    factions: Query<&Faction>,
    time: Res<Time>,
) -> Result {
    for (entity, mut store, &Member(faction)) in &mut full {
        store.full_for += time.delta_secs();
        if store.full_for > EMPTIED_AFTER {
            commands.entity(entity).insert((
                Store::default(),
                NavGoalOf(faction),
                Paint(factions.get(faction)?.color),
            ));
        }
    }
    Ok(())
}

/// The haulers need no field. This one is there to be looked at.
fn follow_stores(
    mut factions: Query<(&mut FieldRequest, &NavGoals), Changed<NavGoals>>,
    places: Query<&Transform>,
) {
    for (mut field, stores) in &mut factions {
        field.sources = places.iter_many(stores.iter()).map(|place| place.translation).collect();
    }
}

fn report(
    mut exit: MessageWriter<AppExit>,
    mut shutter: ResMut<Shutter>,
    factions: Query<Ref<Faction>>,
    mode: Res<Mode>,
    time: Res<Time>,
) {
    for faction in
        factions.iter().filter(|faction| faction.is_changed() && faction.delivered % 4 == 3)
    {
        println!(
            "{:.1} s: the {} have delivered {} loads.",
            time.elapsed_secs(),
            faction.name,
            faction.delivered
        );
    }
    if factions.iter().all(|faction| faction.delivered >= 11) {
        shutter.press();
        if *mode == Mode::Headless {
            exit.write(AppExit::Success);
        }
    } else if *mode != Mode::Window && time.elapsed_secs() > 120.0 {
        eprintln!("A faction has not filled its stores.");
        exit.write(AppExit::error());
    }
}
