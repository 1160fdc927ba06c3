//! The persistence diagram and the persistence curve. Neither depends on the threshold.

use super::kernels::{DiagramArrays, KeyByPersistence, MarkDiagram};
use super::pairs::Pairs;
use crate::Result;
use crate::device::{Buffer, Device, IndexSet, Pooled, look_up};
use crate::domain::{Field, Gap, ScalarType, Space};
use crate::morse::Complex;
use crate::output::{Array, Cells, PolyData, names};

/// The pairs of positive persistence, and the essential classes.
#[derive(Debug, Clone, PartialEq)]
pub struct Diagram {
    /// A line from (birth, birth) to (birth, death) for each.
    pub lines: PolyData,
    /// The columns of a table: thresholds, and how many finite pairs are left at each.
    pub curve: Vec<Array>,
    /// The number of finite pairs, by lower index.
    pub pairs: [usize; 3],
    /// The sum of their persistence, by lower index.
    pub total_persistence: [f64; 3],
}

impl Diagram {
    /// Reads the diagram off the pairs of `complex`. It lacks their points in space.
    #[doc(hidden)]
    pub fn new(device: &Device, complex: &Complex, pairs: &Pairs) -> Result<Self> {
        Self::placed(device, None, complex, pairs)
    }

    /// The same with those points, if there is a `field` to place them.
    pub(crate) fn placed(device: &Device, field: Option<&Field>, complex: &Complex, pairs: &Pairs) -> Result<Self> {
        pairs.check(complex, device, field)?;
        let (pairs, scalar) = (pairs.view(complex), complex.graph.points.scalar);
        let births =
            IndexSet::select(device, pairs.partners.len(), |n, words| device.launch(n, MarkDiagram { pairs, words }))?;
        let (births, count) = (births.members(device)?, births.len());

        let (mut points, bytes) = (device.alloc(6 * count)?, count * scalar.width());
        let mut values = [device.alloc(bytes)?, device.alloc(bytes)?];
        let mut vertices = [device.alloc(count)?, device.alloc(count)?];
        let mut cells = [device.alloc(count)?, device.alloc(count)?];
        let (mut types, mut persistence, mut is_finite) =
            (device.alloc(count)?, device.alloc(count)?, device.alloc(count)?);
        let describe = DiagramArrays {
            pairs,
            births: births.read(),
            highest: complex.extremes.highest,
            finite: complex.extremes.finite,
            points: points.write(),
            types: types.write(),
            slots_per_vertex: if complex.domain.mesh.is_some() { 1 } else { 8 },
            values: values.each_mut().map(Buffer::write),
            vertices: vertices.each_mut().map(Buffer::write),
            cells: cells.each_mut().map(Buffer::write),
            persistence: persistence.write(),
            is_finite: is_finite.write(),
        };
        device.launch(count, describe)?;
        let ([birth, death], [born_at, dies_at]) = (values, vertices);
        let mut lines = PolyData {
            points: Array::points(device, points)?,
            cells: Cells::lines(device, device.iota(count + 1, 2)?, device.iota(2 * count, 1)?)?,
            point_data: Vec::new(),
            cell_data: vec![
                Array::take(device, names::PAIR_TYPE, types)?,
                Array::take(device, names::BIRTH, birth)?.retyped(scalar),
                Array::take(device, names::PERSISTENCE, persistence)?.retyped(scalar.gap_type()),
                Array::take(device, names::IS_FINITE, is_finite)?,
                Array::take(device, names::DEATH, death)?.retyped(scalar),
                Array::take(device, names::BIRTH_VERTEX, born_at)?,
                Array::take(device, names::DEATH_VERTEX, dies_at)?,
            ],
        };
        if let Some(field) = field {
            let space = Space::new(device, &complex.domain, field)?;
            for (name, cells) in [names::BIRTH_POINT, names::DEATH_POINT].into_iter().zip(cells) {
                lines.cell_data.push(Array::take(device, name, space.centres(device, cells.read())?)?.in_tuples_of(3));
            }
        }

        let (mut gaps, mut types) = (device.alloc(count)?, device.alloc(count)?);
        device.launch(
            count,
            KeyByPersistence { pairs, births: births.read(), keys: gaps.write(), types: types.write() },
        )?;
        device.sort_pairs(&mut gaps, &mut types, 8 * if scalar.is_float() { 8 } else { scalar.width() as u32 })?;
        let (gaps, types) = (device.hand_over(gaps)?, device.hand_over(types)?);
        Self::with_curve(lines, scalar, bytemuck::cast_slice(&gaps), bytemuck::cast_slice(&types))
    }

    /// `gaps` ascend. A type of 3 marks an essential class.
    fn with_curve(lines: PolyData, scalar: ScalarType, gaps: &[Gap], types: &[u32]) -> Result<Self> {
        let (mut pairs, mut total_persistence, mut rows, mut last) = ([0; 3], [0.0; 3], 1, 0);
        for_finite(gaps, types, |gap, kind| {
            pairs[kind] += 1;
            total_persistence[kind] += scalar.gap_as_double(gap);
            rows += usize::from(gap != std::mem::replace(&mut last, gap));
        })?;

        let (mut thresholds, mut in_all) = (Pooled::<Gap>::alloc(rows)?, Pooled::<i64>::alloc(rows)?);
        let mut by_type = [Pooled::<i64>::alloc(rows)?, Pooled::alloc(rows)?, Pooled::alloc(rows)?];
        let (steps, sums, mut counts) = (&mut *thresholds, &mut *in_all, by_type.each_mut().map(|it| &mut **it));
        let mut write = |row: usize, gap, left: [i64; 3]| {
            (steps[row], sums[row]) = (gap, left.iter().sum());
            counts.iter_mut().zip(left).for_each(|(counts, left)| counts[row] = left);
        };
        let (mut left, mut row, mut last) = (pairs.map(|count| count as i64), 0, 0);
        write(0, 0, left);
        for_finite(gaps, types, |gap, kind| {
            left[kind] -= 1;
            row += usize::from(gap != std::mem::replace(&mut last, gap));
            write(row, gap, left);
        })?;
        let mut curve = vec![
            Array::pooled(names::CURVE_THRESHOLD, thresholds, 1).retyped(scalar.gap_type()),
            Array::pooled(names::NUMBER_OF_PAIRS, in_all, 1),
        ];
        curve.extend(names::PAIRS_BY_TYPE.into_iter().zip(by_type).map(|(name, it)| Array::pooled(name, it, 1)));
        Ok(Self { lines, curve, pairs, total_persistence })
    }
}

/// Visits the gap and the type of each finite pair.
fn for_finite(gaps: &[Gap], types: &[u32], mut visit: impl FnMut(Gap, usize)) -> Result<()> {
    const STRETCH: usize = 1 << 20;
    gaps.chunks(STRETCH).zip(types.chunks(STRETCH)).try_for_each(|(gaps, types)| {
        gaps.iter().zip(types).filter(|(_, kind)| **kind < 3).for_each(|(&gap, &kind)| visit(gap, kind as usize));
        look_up()
    })
}
