//! Copies between the host and a device.

use std::marker::PhantomData;
use std::time::Instant;

use bytemuck::Pod;
use rayon::prelude::*;

use super::buffer::Memory;
use super::{Backend, Buffer, Device, HostBytes, In, Lent, LentValues, Pooled};
use crate::Result;

impl Device {
    /// A buffer that holds a copy of `values`.
    #[doc(hidden)]
    pub fn upload<T: Pod>(&self, values: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.alloc(values.len())?;
        match &self.backend {
            Backend::Cpu(threads) => threads.copy(bytemuck::cast_slice(values), buffer.host_mut())?,
            Backend::Cuda(_) => buffer.cuda().write(bytemuck::cast_slice(values))?,
        }
        Ok(buffer)
    }

    /// A buffer of the values that `fill` writes on the host's threads.
    pub(crate) fn produce<T: Pod + Send>(&self, len: usize, fill: impl FnOnce(&mut [T]) + Send) -> Result<Buffer<T>> {
        let mut bytes = self.host_bytes(len * size_of::<T>())?;
        self.on_host_for(len, || fill(bytemuck::cast_slice_mut(&mut bytes)));
        match &self.backend {
            Backend::Cpu(_) => {
                let counted = if self.meter.admits(bytes.len())? { bytes.len() } else { 0 };
                Ok(Buffer::new(Memory::Host(bytes), len, self.meter.charge(counted)))
            }
            Backend::Cuda(_) => self.upload(bytemuck::cast_slice(&bytes)),
        }
    }

    /// Host memory that this device copies to and from at full speed.
    pub(super) fn host_bytes(&self, len: usize) -> Result<HostBytes> {
        if let Backend::Cuda(stream) = &self.backend { HostBytes::pinned(len, stream) } else { HostBytes::new(len) }
    }

    /// A copy of `values` for many uploads.
    pub(crate) fn ready_to_upload<T: Pod>(&self, values: &[T]) -> Result<Pooled<T>> {
        let mut bytes = self.host_bytes(size_of_val(values))?;
        bytes.copy_from_slice(bytemuck::cast_slice(values));
        Ok(Pooled::new(bytes))
    }

    /// Like [`download`](Self::download), into memory that is there already.
    pub(crate) fn download_into<T: Pod>(&self, buffer: &Buffer<T>, target: &mut [u8]) -> Result<()> {
        let copy = self.download(buffer)?;
        self.on_host(|| {
            target.par_chunks_mut(1 << 20).zip(copy.par_chunks(1 << 20)).for_each(|(to, from)| to.copy_from_slice(from))
        });
        Ok(())
    }

    /// Makes `bytes` readable by kernels, without a copy on the CPU.
    pub(crate) fn lend<'a>(&self, bytes: &'a [u8]) -> Result<Lent<'a>> {
        Ok(match self.backend {
            Backend::Cpu(_) => Lent::Borrowed(bytes),
            Backend::Cuda(_) => Lent::Copied(self.upload(bytes)?),
        })
    }

    /// The same, but while a long copy is under way, `meanwhile` may launch kernels on the bytes that have arrived.
    pub(crate) fn lend_in_parts<'a>(
        &self,
        bytes: &'a [u8],
        mut meanwhile: impl FnMut(In<u8>) -> Result<()>,
    ) -> Result<Lent<'a>> {
        if let Backend::Cpu(_) = self.backend {
            // So that tests take this way without a GPU.
            let (lent, parts) = (Lent::Borrowed(bytes), self.tuned(3, 1));
            (1..parts).try_for_each(|part| meanwhile(lent.read().slice(0..bytes.len() * part / parts)))?;
            return Ok(lent);
        }
        let buffer = self.alloc(bytes.len())?;
        buffer.cuda().write_in_parts(bytes, |arrived| meanwhile(buffer.read().slice(0..arrived)))?;
        Ok(Lent::Copied(buffer))
    }

    /// Like [`lend`](Self::lend), for values of any type.
    pub(crate) fn lend_values<'a, T: Pod>(&self, values: &'a [T]) -> Result<LentValues<'a, T>> {
        self.lend(bytemuck::cast_slice(values)).map(|bytes| LentValues(bytes, PhantomData))
    }

    /// A copy of `buffer` in pooled host memory.
    pub(crate) fn download<T: Pod>(&self, buffer: &Buffer<T>) -> Result<HostBytes> {
        let mut bytes = self.host_bytes(buffer.len() * size_of::<T>())?;
        match &self.backend {
            Backend::Cpu(threads) => threads.copy(buffer.host(), &mut bytes)?,
            Backend::Cuda(_) => buffer.cuda().read(0, &mut bytes)?,
        }
        Ok(bytes)
    }

    /// Like [`download`](Self::download), for host code to read.
    pub(crate) fn fetch_copy<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Pooled<T>> {
        self.download(buffer).map(Pooled::new)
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
            buffer = self.upload(&bytes)?;
            let seconds = [between.elapsed(), between - start].map(|time| time.as_secs_f64());
            rates = [0, 1].map(|way| rates[way].max(SIZE as f64 / seconds[way]));
        }
        Ok(rates)
    }
}
