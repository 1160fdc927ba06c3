//! A job's outputs as a flat list of arrays, which VTK borrows without a copy.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::bridge::{ArrayInfo, Role};
use crate::device::Pooled;
use crate::jobs::Report;
use crate::output::{Array, CellKind, Cells, PolyData};
use crate::{Result, catch_panic};

pub struct Results {
    device: &'static str,
    status: String,
    /// Each with its port and piece.
    pub(super) arrays: Vec<([usize; 2], Role, Array)>,
    /// By index, if the job was on a field.
    pub(super) critical: [usize; 4],
}

/// A share of each array that VTK holds. VTK gives one back by its address alone.
fn loans() -> MutexGuard<'static, Vec<Array>> {
    static LOANS: Mutex<Vec<Array>> = Mutex::new(Vec::new());
    LOANS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn address_of(array: &Array) -> usize {
    array.bytes().as_ptr() as usize
}

/// Lends a copy of some rows of a table whose rows have `row_size` bytes. Neither may be empty.
pub fn lend_rows(bytes: &[u8], row_size: usize, rows: &[i32]) -> Result<usize> {
    fn gather<const SIZE: usize>(bytes: &[u8], size: usize, rows: &[i32], taken: &mut [u8]) {
        let pieces = taken.par_chunks_mut(8192 * size).zip(rows.par_chunks(8192));
        pieces.for_each(|(piece, rows)| {
            let size = if SIZE > 0 { SIZE } else { size };
            piece
                .chunks_exact_mut(size)
                .zip(rows)
                .for_each(|(to, &row)| to.copy_from_slice(&bytes[row as usize * size..][..size]));
        });
    }
    // A copy of a known size is no call.
    let gather = match row_size {
        4 => gather::<4>,
        8 => gather::<8>,
        24 => gather::<24>,
        _ => gather::<0>,
    };
    let mut taken = Pooled::alloc(rows.len() * row_size)?;
    catch_panic(|| {
        gather(bytes, row_size, rows, &mut taken);
        Ok(lend(Array::pooled("", taken, row_size)))
    })
}

/// Lends the 32-bit numbers below `count`, which is not 0.
pub fn lend_counting(count: usize) -> Result<usize> {
    catch_panic(|| Ok(lend(Array::pooled("", Pooled::from_fn(count, |n| n as i32)?, 1))))
}

fn lend(array: Array) -> usize {
    let address = address_of(&array);
    loans().push(array);
    address
}

/// Ends one loan.
pub fn take_back(address: usize) {
    let mut loans = loans();
    if let Some(position) = loans.iter().position(|array| address_of(array) == address) {
        loans.swap_remove(position);
    }
}

impl Results {
    pub(super) fn new(report: &Report, outcome: &str) -> Self {
        let status = format!("{outcome} in {:.3} s on {}", report.seconds, report.description);
        log::info!("{status}");
        Self { status, ..Self::unannounced(report) }
    }

    /// For one step of many, which has no status of its own.
    pub(super) fn unannounced(report: &Report) -> Self {
        Self { device: report.device, ..Self::of_host(String::new()) }
    }

    /// For work that needs no device.
    pub(super) fn of_host(status: String) -> Self {
        Self { device: "cpu", status, arrays: Vec::new(), critical: [0; 4] }
    }

    /// For a rank that has helped another, or waited for it.
    pub(super) fn of_helper(device: &'static str) -> Self {
        Self { device, ..Self::of_host("Rank 0 has the results".into()) }
    }

    /// Logs a sentence, and adds it to the status.
    pub(super) fn announce(&mut self, sentence: &str) {
        log::info!("{sentence}");
        self.status += &format!(". {sentence}");
    }

    pub(super) fn add(&mut self, port: usize, role: Role, arrays: impl IntoIterator<Item = Array>) {
        self.arrays.extend(arrays.into_iter().map(|array| ([port, 0], role, array)));
    }

    /// The arrays of so many pieces, one piece after another.
    pub(super) fn add_pieces(&mut self, port: usize, role: Role, arrays: Vec<Array>, pieces: usize) {
        let each = arrays.len() / pieces.max(1);
        self.arrays.extend(arrays.into_iter().enumerate().map(|(n, array)| ([port, n / each], role, array)));
    }

    pub(super) fn add_cells(&mut self, port: usize, cells: Cells) {
        let connectivity = match cells.kind {
            CellKind::Vertices => Role::Vertices,
            CellKind::Lines => Role::Lines,
        };
        self.add(port, Role::Offsets, [cells.offsets]);
        self.add(port, connectivity, [cells.connectivity]);
    }

    pub(super) fn add_poly_data(&mut self, port: usize, data: PolyData) {
        self.add(port, Role::Points, [data.points]);
        self.add_cells(port, data.cells);
        self.add(port, Role::PointData, data.point_data);
        self.add(port, Role::CellData, data.cell_data);
    }

    /// `gpu` or `cpu`.
    pub fn device(&self) -> &str {
        self.device
    }

    /// A sentence on where the job ran.
    pub fn status(&self) -> &str {
        &self.status
    }

    pub fn arrays(&self) -> Vec<ArrayInfo> {
        let describe = |&([port, piece], role, ref array): &([usize; 2], Role, Array)| ArrayInfo {
            port,
            piece,
            role,
            name: array.name().to_owned(),
            scalar_type: array.scalar().name().to_owned(),
            components: array.components(),
            tuples: array.tuples(),
        };
        self.arrays.iter().map(describe).collect()
    }

    /// The address of an array's values, which stay there until [`take_back`]; or 0 if it has none.
    pub fn lend(&self, array: usize) -> usize {
        let Some((.., array)) = self.arrays.get(array).filter(|(.., array)| array.tuples() > 0) else { return 0 };
        lend(array.clone())
    }
}
