//! The arrays that filters hand over, as fields and as pictures.

use super::bridge::Scalars;
use crate::Result;
use crate::detection::Picture;
use crate::domain::{Field, Grid, Mesh, MeshCells, Placement, ScalarType};
use crate::error::refuse;

impl<'a> Scalars<'a> {
    pub(super) fn is_image(&self) -> bool {
        self.coordinates.is_empty()
    }

    pub(super) fn cells(&self) -> MeshCells<'a> {
        MeshCells { types: self.cell_types, offsets: self.offsets, connectivity: self.connectivity }
    }

    fn scalar(&self) -> Result<ScalarType> {
        let Some(scalar) = ScalarType::from_name(&self.scalar_type) else {
            refuse!("array {:?} has the type {}, which is not a number", self.name, self.scalar_type);
        };
        Ok(scalar)
    }

    fn placed_grid(&self) -> Result<(Grid, Placement)> {
        let (grid, start) = Placement::split_extent(self.extent)?;
        Ok((grid, Placement { start, origin: self.origin, spacing: self.spacing, direction: self.direction }))
    }

    pub(super) fn field<'b>(&'b self, mesh: Option<&'b Mesh>) -> Result<Field<'b>> {
        let (grid, placement) = match mesh {
            Some(mesh) => (Grid::new([mesh.points(), 1, 1])?, Placement::default()),
            None => self.placed_grid()?,
        };
        let field = Field::from_bytes(&self.name, grid, self.scalar()?, self.bytes)?;
        let field = if self.hidden.is_empty() { field } else { field.masked(self.hidden)? };
        match mesh {
            Some(mesh) => field.on_mesh(mesh, self.coordinates),
            None if self.is_image() => field.placed(placement).with_ghosts(bytemuck::cast(self.ghost_layers)),
            None => field.bent(self.coordinates),
        }
    }

    pub(super) fn picture(&self) -> Result<Picture<'_>> {
        let (grid, placement) = self.placed_grid()?;
        let picture = Picture::from_bytes(grid, self.scalar()?, self.bytes)?.placed(placement);
        if self.hidden.is_empty() { Ok(picture) } else { picture.hiding(self.hidden) }
    }
}
