//! What every table must keep to.

use std::collections::BTreeSet;

use thalweg::filters::{FILTERS, Holds, Settings};

const OF_COMPLEX: [(&str, &str); 5] = [
    ("Critical Points", "critical_points.vtp"),
    ("1-Separatrices", "separatrices.vtp"),
    ("2-Separatrices", "walls.vtp"),
    ("Segmentation", "segmentation.vti"),
    ("Arcs", "arcs.vtp"),
];

fn assert_distinct(filter: &str, names: impl IntoIterator<Item = String>) {
    let mut seen = BTreeSet::new();
    names.into_iter().for_each(|name| assert!(seen.insert(name.to_lowercase()), "{filter} has {name} twice"));
}

#[test]
fn names_are_distinct_and_everything_has_help() {
    assert_distinct("the list of filters", FILTERS.iter().map(|filter| filter.name()));
    for filter in FILTERS {
        let shortcuts = filter.shortcuts.iter().map(|shortcut| shortcut.flag.into());
        assert_distinct(filter.label, filter.properties().flat_map(|property| property.flags()).chain(shortcuts));
        assert_distinct(filter.label, filter.properties().map(|property| property.name.into()));
        assert_distinct(filter.label, filter.ports().map(|port| port.name.into()));
        assert_distinct(filter.label, filter.ports().map(|port| port.file.into()).filter(|it: &String| !it.is_empty()));
        let helps = filter.properties().map(|it| (it.name, it.help)).chain(filter.ports().map(|it| (it.name, it.help)));
        helps.for_each(|(name, help)| assert!(help.ends_with('.'), "{name} needs a sentence of help"));
    }
}

#[test]
fn defaults_are_valid_and_conditions_name_a_property_of_the_filter() {
    for filter in FILTERS {
        Settings::of(filter).check().unwrap();
        assert!(filter.properties().filter_map(|it| it.condition).all(|(choice, _)| filter.has(choice)));
    }
}

#[test]
fn ports_count_from_0_and_released_ones_stay_in_place() {
    for filter in FILTERS {
        assert!(filter.ports().enumerate().all(|(place, port)| port.index == place), "{}", filter.label);
        assert!(filter.ports().filter(|port| port.holds == Holds::Input).count() <= 1, "{}", filter.label);
    }
    let of_simplify = [("Persistence Diagram", "diagram.vtp"), ("Persistence Curve", "curve.vtt")];
    for (name, released) in [
        ("GPUMorseSmaleComplex", OF_COMPLEX.to_vec()),
        ("PersistenceSimplify", [&OF_COMPLEX[..], &of_simplify].concat()),
        ("SOMParticleTracker", vec![("Trajectories", ""), ("Particles", ""), ("Table", "")]),
    ] {
        let ports = Vec::from_iter(Settings::new(name).unwrap().filter().ports().map(|port| (port.name, port.file)));
        assert_eq!(ports[..released.len()], released);
    }
}
