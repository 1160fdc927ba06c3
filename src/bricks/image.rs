//! The pieces that all ranks hold, as one image.

use bytemuck::{Pod, Zeroable};

use super::extent::Extent;
use crate::Result;
use crate::domain::{Field, Grid, Placement, ScalarType};
use crate::error::refuse;
use crate::team::{Message, Team};

/// This process's pieces of one image. There may be none.
///
/// Their placements say where they lie. Together with those of the other ranks they must fill a box, apart from
/// their ghosts. Where two share a face, the values of the first count; where they overlap further, they must be
/// equal. Only a lone piece may be a mesh or a bent grid.
#[derive(Clone, Copy)]
pub struct Pieces<'a> {
    /// Their own boundary options do not count.
    pub fields: &'a [Field<'a>],
    pub periodic: [bool; 3],
    pub border_maxima: bool,
}

impl<'a> Pieces<'a> {
    /// A whole field, with its options.
    pub fn of(field: &'a Field<'a>) -> Self {
        let fields = std::slice::from_ref(field);
        Self { fields, periodic: field.grid().periodic(), border_maxima: field.has_border_maxima }
    }

    /// The field, if there is only one piece anywhere.
    pub(crate) fn lone(&self, team: &Team) -> Result<Option<Field<'a>>> {
        let (&[field], 1) = (self.fields, team.count()) else { return Ok(None) };
        Ok(Some(field.periodic(self.periodic)?.border_maxima(self.border_maxima)))
    }
}

/// What a rank tells of a piece.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Label {
    extent: Extent,
    ghost_layers: [[usize; 2]; 3],
    origin: [f64; 3],
    spacing: [f64; 3],
    direction: [f64; 9],
    scalar: u32,
    has_mask: u32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Piece {
    pub rank: usize,
    /// The image starts at 0.
    pub extent: Extent,
    /// Without ghosts. It may be empty.
    pub core: Extent,
}

pub(crate) struct Image<'a> {
    pub(super) grid: Grid,
    pub(super) scalar: ScalarType,
    has_border_maxima: bool,
    pub(super) has_mask: bool,
    /// Of all ranks, in order.
    pub(super) pieces: Vec<Piece>,
    pub(super) own: &'a [Field<'a>],
    name: String,
    placement: Placement,
}

impl Label {
    fn of(field: &Field) -> Result<Self> {
        if !field.is_image() {
            refuse!("only an image can be in pieces, and array {:?} is on a mesh or a bent grid", field.name());
        }
        let Placement { start, origin, spacing, direction } = field.placement();
        let scalar = ScalarType::ALL.iter().position(|&scalar| scalar == field.scalar()).unwrap_or(0) as u32;
        let extent = Extent::new(start.map(i64::from), field.grid().dims());
        let (ghost_layers, has_mask) = (field.ghost_layers, (!field.hidden.is_empty()).into());
        Ok(Self { extent, ghost_layers, origin, spacing, direction, scalar, has_mask })
    }

    fn placement(&self) -> Placement {
        Placement { start: [0; 3], origin: self.origin, spacing: self.spacing, direction: self.direction }
    }

    /// The extent, as counted from the origin of `first`; `None` if the two lie on different lattices.
    fn extent_on(&self, first: &Self) -> Option<Extent> {
        let shift = self.placement().steps_from(&first.placement())?;
        Some(Extent::new([0, 1, 2].map(|axis| self.extent.low[axis] + shift[axis]), self.extent.dims()))
    }
}

impl<'a> Image<'a> {
    pub fn agree(team: &mut Team, pieces: &Pieces<'a>) -> Result<Self> {
        let mut own = Message::of(&pieces.fields.iter().map(Label::of).collect::<Result<Vec<_>>>()?);
        own.put(pieces.fields.first().map_or("", Field::name).as_bytes());
        let (mut labels, mut name) = (Vec::new(), None);
        for (rank, message) in team.all_gather(own)?.iter().enumerate() {
            let mut reader = message.reader();
            labels.extend(reader.take::<Label>().iter().map(|&label| (rank, label)));
            name = name.or(Some(String::from_utf8_lossy(reader.take()).into_owned()).filter(|name| !name.is_empty()));
        }
        let (Some(&(_, first)), Some(name)) = (labels.first(), name) else { refuse!("the image has no points") };

        let mut placed = Vec::new();
        for (number, &(rank, label)) in labels.iter().enumerate() {
            let [own, usual] = [label, first].map(|label| ScalarType::ALL[label.scalar as usize].name());
            if own != usual {
                refuse!("array {name:?} is of the type {usual} in piece 0, but {own} in piece {number}");
            }
            let Some(extent) = label.extent_on(&first) else {
                refuse!(
                    "pieces 0 and {number} are not parts of one image, for their points lie on different lattices; \
                     apply Resample To Image"
                );
            };
            placed.push(Piece { rank, extent, core: extent });
        }
        let low = [0, 1, 2].map(|axis| placed.iter().map(|piece| piece.extent.low[axis]).min().unwrap_or(0));
        for (Piece { extent, core, .. }, (_, label)) in placed.iter_mut().zip(&labels) {
            *extent = Extent::new([0, 1, 2].map(|axis| extent.low[axis] - low[axis]), extent.dims());
            *core = if labels.len() > 1 { extent.peeled(label.ghost_layers) } else { *extent };
        }
        let dims = [0, 1, 2].map(|axis| placed.iter().map(|piece| piece.extent.high[axis] as usize).max().unwrap_or(0));
        let image = Self {
            grid: Grid::new(dims)?.wrapped(pieces.periodic),
            scalar: ScalarType::ALL[first.scalar as usize],
            has_border_maxima: pieces.border_maxima,
            has_mask: labels.iter().any(|(_, label)| label.has_mask == 1),
            pieces: placed,
            own: pieces.fields,
            name,
            placement: Placement { start: low.map(|start| start as i32), ..first.placement() },
        };
        image.compare_overlaps(team)?;
        Ok(image)
    }

    /// Two images in one place are no pieces of one, and two values on a face that pieces share are doubtful. The ranks
    /// compare hashes of what they have there.
    fn compare_overlaps(&self, team: &mut Team) -> Result<()> {
        let is_thick = |shared: &Extent| (0..3).all(|axis| shared.dims()[axis] >= self.grid.dims()[axis].min(2));
        let mut overlaps = Vec::new();
        for (later, piece) in self.pieces.iter().enumerate() {
            for (earlier, other) in self.pieces[..later].iter().enumerate() {
                let shared = other.core.shared_with(&piece.core);
                overlaps.extend(shared.map(|shared| ([earlier, later], shared)));
                if shared.as_ref().is_some_and(is_thick) {
                    break;
                }
            }
        }
        let first = self.pieces.partition_point(|piece| piece.rank < team.rank());
        let hash = |number: usize, shared: &Extent| {
            let field = self.own.get(number.checked_sub(first)?)?;
            Some(shared.hash(self.scalar.width(), (field.bytes(), &self.pieces[number].extent)))
        };
        let own = overlaps.iter().map(|(two, shared)| two.map(|number| hash(number, shared).unwrap_or(0)));
        let all = team.all_gather(Message::of(&Vec::from_iter(own)))?;
        let mut doubt = None;
        for (n, &([earlier, later], shared)) in overlaps.iter().enumerate() {
            let told = |number: usize| all[self.pieces[number].rank].reader().take::<[u64; 2]>()[n];
            if told(earlier)[0] != told(later)[1] {
                let fault = format!(
                    "pieces {earlier} and {later} of the image overlap, and array {:?} differs there",
                    self.name
                );
                if is_thick(&shared) {
                    refuse!("{fault}");
                }
                doubt = doubt.or(Some(fault));
            }
        }
        if let (Some(fault), 0) = (doubt, team.rank()) {
            log::warn!("{fault}; the first one's values count, but a filter before this one may need Piece Invariant");
        }
        Ok(())
    }

    /// The whole field, without its values.
    pub fn outline(&self) -> Field<'_> {
        Field::outline(&self.name, self.grid, self.scalar).placed(self.placement).border_maxima(self.has_border_maxima)
    }

    /// A hash of this rank's values and masks.
    pub(super) fn fingerprint(&self) -> u64 {
        crate::domain::fingerprint(self.own.iter().flat_map(|field| [field.bytes(), field.hidden]))
    }

    /// Whether the maxima are peaks.
    pub(super) fn has_peaks(&self) -> bool {
        self.has_border_maxima && self.grid.dimension() > 0
    }

    /// How many vertices this rank's pieces have.
    pub(super) fn own_vertices(&self) -> usize {
        self.own.iter().map(|field| field.grid().vertices()).sum()
    }
}
