//! Random fields, written in each format by the plain writers here, come back to the bit.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use fastrand::Rng;
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use lzma_rust2::{CheckType, XzOptions, XzWriter};
use thalweg::domain::ScalarType;
use thalweg::io::{ReadOptions, Volume};

use crate::{File, saved};

#[derive(Debug, Clone, Copy)]
pub enum Format {
    Xml,
    Legacy,
    NumPy,
    Raw,
}
pub const FORMATS: [Format; 4] = [Format::Xml, Format::Legacy, Format::NumPy, Format::Raw];

struct Image {
    dims: [usize; 3],
    scalar: ScalarType,
    /// Its names in legacy files and in NumPy.
    names: [&'static str; 2],
    /// Each value as text, and as little-endian bytes.
    values: Vec<(String, Vec<u8>)>,
}

impl Image {
    fn random(rng: &mut Rng) -> Self {
        let dims = [(); 3].map(|()| rng.usize(1..5));
        macro_rules! image {
            ($scalar:ident, $legacy:literal, $numpy:literal, $value:expr) => {{
                let values = (0..dims.iter().product())
                    .map(|_| $value)
                    .map(|value| (value.to_string(), value.to_le_bytes().into()));
                Self { dims, scalar: ScalarType::$scalar, names: [$legacy, $numpy], values: values.collect() }
            }};
        }
        match rng.u8(..10) {
            0 => image!(Int8, "signed_char", "i1", rng.i8(..)),
            1 => image!(UInt8, "unsigned_char", "u1", rng.u8(..)),
            2 => image!(Int16, "short", "i2", rng.i16(..)),
            3 => image!(UInt16, "unsigned_short", "u2", rng.u16(..)),
            4 => image!(Int32, "int", "i4", rng.i32(..)),
            5 => image!(UInt32, "unsigned_int", "u4", rng.u32(..)),
            6 => image!(Int64, "vtktypeint64", "i8", rng.i64(..)),
            7 => image!(UInt64, "vtktypeuint64", "u8", rng.u64(..)),
            8 => image!(Float32, "float", "f4", (rng.f32() - 0.5) * 10f32.powi(rng.i32(-9..9))),
            _ => image!(Float64, "double", "f8", (rng.f64() - 0.5) * 10f64.powi(rng.i32(-9..9))),
        }
    }

    fn text(&self) -> String {
        self.values.iter().map(|(text, _)| format!("{text} ")).collect()
    }

    fn bytes(&self, is_big_endian: bool) -> Vec<u8> {
        self.values.iter().flat_map(|(_, bytes)| ordered(bytes, is_big_endian)).collect()
    }

    fn written(&self, rng: &mut Rng, format: Format) -> File {
        let [nx, ny, nz] = self.dims;
        match format {
            Format::Xml => ("in.vti".into(), self.xml(rng)),
            Format::NumPy => ("in.npy".into(), self.numpy(rng)),
            Format::Legacy => {
                let (form, values) =
                    if rng.bool() { ("ASCII", self.text().into()) } else { ("BINARY", self.bytes(true)) };
                let (count, kind) = (self.values.len(), self.names[0]);
                let array = match rng.bool() {
                    true => format!("SCALARS f {kind} 1\nLOOKUP_TABLE default"),
                    false => format!("FIELD FieldData 1\nf 1 {count} {kind}"),
                };
                let head = format!(
                    "# vtk DataFile Version 5.1\ntitle\n{form}\nDATASET STRUCTURED_POINTS\nDIMENSIONS {nx} {ny} {nz}\n\
                     SPACING 1 1 1\nORIGIN 0 0 0\nPOINT_DATA {count}\n{array}\n"
                );
                ("in.vtk".into(), [head.as_bytes(), &values, b"\n"].concat())
            }
            Format::Raw => {
                let name = format!("in_{nx}x{ny}x{nz}_{}.raw", self.scalar.name());
                if rng.bool() { (name, self.bytes(false)) } else { (name + ".gz", gzipped(&self.bytes(false))) }
            }
        }
    }

    fn numpy(&self, rng: &mut Rng) -> Vec<u8> {
        let ([nx, ny, nz], is_big_endian, is_fortran) = (self.dims, rng.bool(), rng.bool());
        let (order, fortran) = (if is_big_endian { '>' } else { '<' }, if is_fortran { "True" } else { "False" });
        let header = format!(
            "{{'descr': '{order}{}', 'fortran_order': {fortran}, 'shape': ({nz}, {ny}, {nx}), }}\n",
            self.names[1]
        );
        let mut places = Vec::from_iter(0..self.values.len());
        if is_fortran {
            places.sort_by_key(|place| (place % nx, place / nx % ny));
        }
        let values = places.into_iter().flat_map(|place| ordered(&self.values[place].1, is_big_endian));
        npy_file(rng.u8(1..4), &header).into_iter().chain(values).collect()
    }

    fn xml(&self, rng: &mut Rng) -> Vec<u8> {
        let (is_big_endian, width, bytes) = (rng.bool(), if rng.bool() { 4 } else { 8 }, |big| self.bytes(big));
        let (compressor, values, block) =
            (rng.choice(["", "ZLib", "LZ4", "LZMA"]).unwrap(), bytes(is_big_endian), rng.usize(64..200));
        let blocks = Vec::from_iter(values.chunks(block).map(|block| compressed(compressor, block)));
        let sizes = match compressor {
            "" => vec![values.len()],
            _ => [blocks.len(), block, values.len() % block].into_iter().chain(blocks.iter().map(Vec::len)).collect(),
        };
        let header = Vec::from_iter(sizes.iter().flat_map(|size| ordered(&size.to_le_bytes()[..width], is_big_endian)));
        let base64 = BASE64_STANDARD.encode(&header) + &BASE64_STANDARD.encode(blocks.concat());
        let (format, inline, appended) = match rng.u8(..4) {
            0 => ("ascii", self.text(), None),
            1 => ("binary", base64, None),
            2 => ("appended", String::new(), Some(("base64", base64.into()))),
            _ => ("appended", String::new(), Some(("raw", [header, blocks.concat()].concat()))),
        };
        let compressor = if compressor.is_empty() { String::new() } else { format!("vtk{compressor}DataCompressor") };
        let order = if is_big_endian { "Big" } else { "Little" };
        let root =
            format!("byte_order=\"{order}Endian\" header_type=\"UInt{}\" compressor=\"{compressor}\"", 8 * width);
        let array = format!(
            "<DataArray type=\"{}\" Name=\"f\" format=\"{format}\" offset=\"0\">{inline}</DataArray>",
            self.scalar.name()
        );
        vti_file(&root, self.dims, &array, appended)
    }
}

pub fn npy_file(version: u8, header: &str) -> Vec<u8> {
    let length = &(header.len() as u32).to_le_bytes()[..if version == 1 { 2 } else { 4 }];
    [b"\x93NUMPY", &[version, 0][..], length, header.as_bytes()].concat()
}

pub fn vti_file(root: &str, [nx, ny, nz]: [usize; 3], arrays: &str, appended: Option<(&str, Vec<u8>)>) -> Vec<u8> {
    let extent = format!("1 {nx} 1 {ny} 1 {nz}");
    let head = format!(
        "<VTKFile type=\"ImageData\" {root}>\n<ImageData WholeExtent=\"{extent}\" Origin=\"0 0 0\">\n\
         <Piece Extent=\"{extent}\">\n<PointData>\n{arrays}\n</PointData>\n</Piece>\n</ImageData>\n"
    );
    let appended = appended.map(|(encoding, data)| {
        [format!("<AppendedData encoding=\"{encoding}\">\n_").as_bytes(), &data, b"\n</AppendedData>\n"].concat()
    });
    [head.as_bytes(), &appended.unwrap_or_default(), b"</VTKFile>\n"].concat()
}

fn ordered(little_endian: &[u8], is_big_endian: bool) -> Vec<u8> {
    if is_big_endian { little_endian.iter().rev().copied().collect() } else { little_endian.into() }
}

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap()
}

pub fn compressed(compressor: &str, block: &[u8]) -> Vec<u8> {
    match compressor {
        "ZLib" => {
            let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
            encoder.write_all(block).and_then(|()| encoder.finish()).unwrap()
        }
        "LZMA" => {
            let mut options = XzOptions::with_preset(0);
            options.set_check_sum_type(CheckType::Crc32);
            let mut encoder = XzWriter::new(Vec::new(), options).unwrap();
            encoder.write_all(block).and_then(|()| encoder.finish()).unwrap()
        }
        "LZ4" => lz4_flex::block::compress(block),
        _ => block.into(),
    }
}

pub fn random_file(rng: &mut Rng, format: Format) -> File {
    Image::random(rng).written(rng, format)
}

#[test]
fn every_format_comes_back_to_the_bit() {
    for (seed, format) in (0..2000).zip(FORMATS.into_iter().cycle()) {
        let mut rng = Rng::with_seed(seed);
        let image = Image::random(&mut rng);
        let volume = Volume::read(&saved(&[image.written(&mut rng, format)]).1[0], &ReadOptions::default());
        let volume = volume.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let (field, bytes) = (volume.field().unwrap(), image.bytes(cfg!(target_endian = "big")));
        assert_eq!(
            (field.grid().dims(), field.scalar(), field.bytes()),
            (image.dims, image.scalar, &bytes[..]),
            "seed {seed}"
        );
    }
}
