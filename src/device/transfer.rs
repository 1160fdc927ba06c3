//! Copies between the host and a device.

use std::time::Instant;

use bytemuck::Pod;
use rayon::prelude::*;

use super::buffer::Memory;
use super::{Backend, Buffer, Device, HostBytes, Lent, Pooled};
use crate::Result;

impl Device {
    /// A buffer that holds a copy of `values`.
    #[doc(hidden)]
    pub fn upload<T: Pod>(&self, values: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.alloc(values.len())?;
        match &self.backend {
            Backend::Cpu(threads) => threads.copy(bytemuck::cast_slice(values), buffer.host_mut())?,
            Backend::Cuda(_) => buffer.cuda().write_staged(bytemuck::cast_slice(values))?,
        }
        Ok(buffer)
    }

    /// A buffer of the values that `fill` writes on the host's threads.
    pub(crate) fn produce<T: Pod + Send>(&self, len: usize, fill: impl FnOnce(&mut [T]) + Send) -> Result<Buffer<T>> {
        let mut bytes = HostBytes::new(len * size_of::<T>())?;
        if let Backend::Cuda(stream) = &self.backend {
            bytes.pin(stream);
        }
        self.on_host(|| fill(bytemuck::cast_slice_mut(&mut bytes)));
        match &self.backend {
            Backend::Cpu(_) => {
                let counted = if self.meter.admits(bytes.len())? { bytes.len() } else { 0 };
                Ok(Buffer::new(Memory::Host(bytes), len, self.meter.charge(counted)))
            }
            Backend::Cuda(_) => self.upload_pinned(&bytes),
        }
    }

    /// Like [`upload`](Self::upload), for what [`fetch`](Self::fetch) gave.
    pub(crate) fn upload_pooled<T: Pod>(&self, values: &Pooled<T>) -> Result<Buffer<T>> {
        if values.bytes().is_pinned() { self.upload_pinned(values.bytes()) } else { self.upload(values) }
    }

    /// Like [`download`](Self::download), into memory that is there already.
    pub(crate) fn download_into<T: Pod>(&self, buffer: &Buffer<T>, target: &mut [u8]) -> Result<()> {
        let copy = self.download(buffer)?;
        self.on_host(|| {
            target.par_chunks_mut(1 << 20).zip(copy.par_chunks(1 << 20)).for_each(|(to, from)| to.copy_from_slice(from))
        });
        Ok(())
    }

    fn upload_pinned<T: Pod>(&self, bytes: &HostBytes) -> Result<Buffer<T>> {
        if let Backend::Cpu(_) = self.backend {
            return self.upload(bytemuck::cast_slice(bytes));
        }
        let buffer = self.alloc(bytes.len() / size_of::<T>())?;
        buffer.cuda().write(bytes)?;
        Ok(buffer)
    }

    /// Makes `bytes` readable by kernels, without a copy on the CPU.
    pub(crate) fn lend<'a>(&self, bytes: &'a [u8]) -> Result<Lent<'a>> {
        Ok(match self.backend {
            Backend::Cpu(_) => Lent::Borrowed(bytes),
            Backend::Cuda(_) => Lent::Copied(self.upload(bytes)?),
        })
    }

    /// A copy of `buffer` in pooled host memory.
    pub(crate) fn download<T: Pod>(&self, buffer: &Buffer<T>) -> Result<HostBytes> {
        let mut bytes = HostBytes::new(buffer.len() * size_of::<T>())?;
        match &self.backend {
            Backend::Cpu(threads) => threads.copy(buffer.host(), &mut bytes)?,
            Backend::Cuda(stream) => {
                bytes.pin(stream);
                buffer.cuda().read(0, &mut bytes)?;
            }
        }
        Ok(bytes)
    }

    /// Like [`hand_over`](Self::hand_over), for host code to read.
    pub(crate) fn fetch<T: Pod>(&self, buffer: Buffer<T>) -> Result<Pooled<T>> {
        self.hand_over(buffer).map(Pooled::new)
    }

    /// Like [`download`](Self::download), but without a copy on the CPU.
    pub(crate) fn hand_over<T: Pod>(&self, buffer: Buffer<T>) -> Result<HostBytes> {
        match self.backend {
            Backend::Cpu(_) => Ok(buffer.into_host()),
            Backend::Cuda(_) => self.download(&buffer),
        }
    }

    /// Measures how many bytes a second go to the device, and come back, at best.
    pub fn copy_rates(&self) -> Result<[f64; 2]> {
        const SIZE: usize = 256 << 20;
        let (mut rates, mut buffer) = ([0f64; 2], self.zeros::<u8>(SIZE)?);
        for _ in 0..5 {
            let start = Instant::now();
            let bytes = self.download(&buffer)?;
            drop(buffer);
            let between = Instant::now();
            buffer = self.upload_pinned(&bytes)?;
            let seconds = [between.elapsed(), between - start].map(|time| time.as_secs_f64());
            rates = [0, 1].map(|way| rates[way].max(SIZE as f64 / seconds[way]));
        }
        Ok(rates)
    }
}
