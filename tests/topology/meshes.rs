//! Cutting cells into simplices, and meshes that are hard or wrong.

use fastrand::Rng;
use thalweg::domain::{Mesh, MeshCells};
use thalweg::jobs::{ComplexOptions, Engine, SimplifyOptions, SimplifyResult};
use thalweg::morse::GradientMethod;
use thalweg::persistence::Threshold;
use thalweg::progress::Unwatched;

use crate::case::*;
use crate::oracle::Cells;
use crate::samples::mesh_of;
use crate::simplified::*;

fn simplified(mesh: &Mesh, coordinates: &[f64], gradient: GradientMethod) -> thalweg::Result<SimplifyResult> {
    let sample = Sample::noise([mesh.points(), 1, 1], 0, 1);
    let complex = ComplexOptions { device: choice(), gradient, ..ComplexOptions::default() };
    let options = SimplifyOptions { complex, simplification: at(Threshold::FractionOfRange(1.0)) };
    Engine::default().simplify(&sample.field().on_mesh(mesh, coordinates)?, None, &options, &mut Unwatched)
}

fn apart(points: usize) -> Vec<f64> {
    Vec::from_iter((0..3 * points).map(|n| n as f64))
}

/// With every pair cancelled, the critical points that are left count the holes of each dimension.
fn betti_numbers(points: usize, cells: &[(u8, Vec<usize>)]) -> thalweg::Result<[usize; 4]> {
    Ok(simplified(&mesh_of(points, cells)?, &apart(points), GradientMethod::LowerStar)?.summary.critical)
}

/// On a 3-torus, any face that two cells cut differently would open a void.
#[test]
fn solids_of_every_type_are_cut_alike_where_they_meet() {
    for seed in 0..6 {
        let (mut rng, mut ids, mut cells) = (Rng::with_seed(seed), Vec::from_iter(0..2 * 64), Vec::new());
        rng.shuffle(&mut ids);
        let is_wedged = [(); 16].map(|()| rng.u8(..3) == 0);
        for n in 0..64 {
            let corner = |[x, y, z]: [usize; 3]| ids[(n + x) % 4 + 4 * ((n / 4 + y) % 4) + 16 * ((n / 16 + z) % 4)];
            let voxel = [0, 1, 2, 3, 4, 5, 6, 7].map(|bits| corner([bits & 1, bits >> 1 & 1, bits >> 2]));
            let of = |places: &[usize]| Vec::from_iter(places.iter().map(|&place| voxel[place]));
            let sides = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
            match rng.u8(..3) {
                _ if is_wedged[n % 16] => cells.extend([(13, of(&[0, 1, 3, 4, 5, 7])), (13, of(&[0, 3, 2, 4, 7, 6]))]),
                0 => cells.extend([(11, voxel.to_vec()), (8, of(&[0, 1, 4, 5]))]),
                1 => cells.extend([(12, of(&[0, 1, 3, 2, 4, 5, 7, 6])), (9, of(&sides[4]))]),
                _ => cells.extend(sides.map(|side| (14, [of(&side), vec![ids[64 + n]]].concat()))),
            }
        }
        assert_eq!(betti_numbers(128, &cells).unwrap(), [1, 3, 3, 1]);
    }
    // A ring of prisms, and a hexahedron that has collapsed to a wedge.
    for (kind, size) in [(15, 5), (16, 6)] {
        let prism = |n: usize| (kind, Vec::from_iter((0..2 * size).map(|corner| (n * size + corner) * 7 % (4 * size))));
        assert_eq!(betti_numbers(4 * size, &[0, 1, 2, 3].map(prism)).unwrap(), [1, 1, 0, 0]);
    }
    assert_eq!(betti_numbers(6, &[(12, vec![0, 1, 2, 2, 3, 4, 5, 5])]).unwrap(), [1, 0, 0, 0]);
}

#[test]
fn surfaces_and_lines_of_every_type_keep_their_shape() {
    let tube = (6, vec![0, 5, 1, 6, 2, 7, 3, 8, 4, 9, 0, 5]);
    let lids = [(7, vec![0, 1, 2, 3, 4]), (7, vec![9, 8, 7, 6, 5])];
    assert_eq!(betti_numbers(12, std::slice::from_ref(&tube)).unwrap(), [1, 1, 0, 0]);
    let can =
        [tube, lids[0].clone(), lids[1].clone(), lids[1].clone(), (0, vec![]), (5, vec![1, 1, 2]), (2, vec![10, 11])];
    assert_eq!(betti_numbers(13, &can).unwrap(), [3, 0, 1, 0]);
    assert_eq!(
        betti_numbers(9, &[(4, vec![0, 1, 2, 3, 0]), (4, vec![4, 5, 6]), (3, vec![6, 7])]).unwrap(),
        [2, 1, 0, 0]
    );
    // The projective plane has a class in each dimension, mod 2.
    let triangles = (0..5).flat_map(|n| [vec![5, n, (n + 1) % 5], vec![n, (n + 1) % 5, (n + 3) % 5]]);
    assert_eq!(betti_numbers(6, &Vec::from_iter(triangles.map(|corners| (5, corners)))).unwrap(), [1, 1, 1, 0]);
}

/// Two cones over a ring; or with `is_solid`, the tetrahedra between them, which all share one edge.
fn spindle(ring: usize, [north, south]: [usize; 2], first: usize, is_solid: bool) -> Vec<Vec<usize>> {
    let tips: &[&[usize]] = if is_solid { &[&[north, south]] } else { &[&[north], &[south]] };
    tips.iter()
        .flat_map(|tip| (0..ring).map(move |n| [tip, &[first + n, first + (n + 1) % ring][..]].concat()))
        .collect()
}

#[test]
fn a_vertex_or_an_edge_may_have_ten_thousand_neighbours() {
    for (is_solid, poles) in [(false, [20_000, -1]), (false, [5000, 7000]), (true, [20_000, -1]), (true, [-2, -1])] {
        let mut values = Sample::noise([10_002, 1, 1], 0, 5).values;
        values[..2].copy_from_slice(&poles);
        let sample = Sample::on_simplices(values, spindle(10_000, [0, 1], 2, is_solid));
        let complex = ComplexOptions { device: choice(), ..ComplexOptions::default() };
        let options = SimplifyOptions { complex, simplification: at(Threshold::FractionOfRange(1.0)) };
        let result = Engine::default().simplify(&sample.field(), None, &options, &mut Unwatched).unwrap();
        assert_eq!(result.summary.critical, [1, 0, usize::from(!is_solid), 0]);
    }
}

#[test]
fn spheres_that_are_pinched_together_have_the_right_pairs() {
    let device = device();
    for seed in 0..60 {
        let simplices = [spindle(5, [0, 1], 2, false), spindle(5, [0, 7], 8, false)].concat();
        let sample = Sample::on_simplices(Sample::noise([13, 1, 1], 0, seed).values, simplices);
        let cells = Cells::new(&sample);
        let case = Prepared::new(&device, sample.field(), GradientMethod::LowerStar);
        assert_eq!(case.pairs(), pairs_of(&case.ports, &cells));
        for border_maxima in [false, true] {
            let case = Prepared::new(&device, sample.field().border_maxima(border_maxima), GradientMethod::LowerStar);
            let result = case.simplify(&at(Threshold::FractionOfRange(1.0)));
            assert_eq!(result.critical, [1, 0, 2, 0]);
            assert!(column(&result.ports.segmentation, "AscendingManifold").iter().all(|&label| label >= 0));
        }
    }
}

#[test]
fn what_cannot_be_right_is_refused_with_its_cause() {
    let refused = |outcome: thalweg::Result<[usize; 4]>, cause: &str| {
        let error = outcome.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    };
    let book = |kind, spine: &[usize]| Vec::from_iter((5..8).map(|leaf| (kind, [spine, &[leaf]].concat())));
    refused(betti_numbers(8, &book(3, &[2])), "more than two lines meet at the point with the point ids [2]");
    refused(betti_numbers(8, &book(5, &[4, 1])), "more than two faces meet at the edge with the point ids [1, 4]");
    refused(
        betti_numbers(8, &book(10, &[3, 0, 2])),
        "more than two solids meet at the face with the point ids [0, 2, 3]",
    );
    refused(betti_numbers(3, &[(2, vec![0, 1, 2])]), "Delaunay");
    refused(betti_numbers(3, &[]), "no lines, faces or solids");
    refused(betti_numbers(3, &[(5, vec![0, 1, 3])]), "cell 0 uses point 3, but the mesh has 3 points");
    refused(betti_numbers(9, &[(5, vec![0, 1, 3]), (12, vec![0, 1, 2])]), "cell 1 has 3 points, but its type has 8");
    refused(betti_numbers(9, &[(42, vec![0, 1, 2, 3])]), "Tetrahedralize");
    for (offsets, connectivity) in
        [(&[0, 4][..], [0, 1, 2]), (&[0], [0, 1, 2]), (&[-1, 3], [0, 1, 2]), (&[0, 3], [0, -1, 2])]
    {
        refused(
            Mesh::new(3, MeshCells { types: &[5], offsets, connectivity: &connectivity }).map(|_| [0; 4]),
            "cell 0",
        );
    }

    let mesh = Mesh::of_simplices(6, &[[0, 1, 2], [3, 4, 5]]).unwrap();
    let critical =
        |coordinates: &[f64], gradient| simplified(&mesh, coordinates, gradient).map(|result| result.summary.critical);
    refused(critical(&apart(6), GradientMethod::TwoPass), "only on grids");
    refused(critical(&apart(5), GradientMethod::LowerStar), "places for 5");
    let mut places = apart(6);
    places.copy_within(0..3, 15);
    assert_eq!(critical(&places, GradientMethod::LowerStar).unwrap(), [2, 0, 0, 0], "pieces may touch at a point");
    places.copy_within(3..6, 12);
    refused(critical(&places, GradientMethod::LowerStar), "duplicate points, such as 0 and 5");
    let field = field_of([6, 1, 1], &[0u8; 6]).on_mesh(&mesh, &places).unwrap();
    refused(field.periodic([true, false, false]).map(|_| [0; 4]), "only a grid can be periodic");
}
