//! Runs compilers side by side, and only where something has changed.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs, thread};

/// One run of a compiler.
pub struct Step {
    pub product: PathBuf,
    command: Mutex<Command>,
    /// Of the command and all that it reads. That of the last run lies beside the product.
    fingerprint: String,
}

impl Step {
    /// `command` lacks only its output. `input` is the text of its source and of all headers of ours in that.
    pub fn new(mut command: Command, input: &str, product: PathBuf) -> Self {
        command.arg("-o").arg(&product);
        let mut hasher = DefaultHasher::new();
        (format!("{command:?}"), input).hash(&mut hasher);
        Self { product, command: command.into(), fingerprint: hasher.finish().to_string() }
    }

    fn run_if_stale(&self) {
        let stamp = self.product.with_extension("stamp");
        if self.product.exists() && fs::read_to_string(&stamp).is_ok_and(|last| last == self.fingerprint) {
            return;
        }
        // A run that is cut short must not leave a stamp beside half a product.
        fs::write(&stamp, "").expect("OUT_DIR is writable");
        println!("compiling {}", self.product.display());
        output_of(&mut self.command.lock().expect("one thread runs a step"));
        fs::write(&stamp, &self.fingerprint).expect("OUT_DIR is writable");
    }
}

/// Starts the steps in order, on as many threads as Cargo allows.
pub fn run_stale<'a>(steps: impl Iterator<Item = &'a Step> + Send) {
    let (queue, threads) = (Mutex::new(steps), env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok()));
    let next = || queue.lock().expect("taking a step does not panic").next();
    thread::scope(|scope| {
        for _ in 0..threads.unwrap_or(1) {
            scope.spawn(|| std::iter::from_fn(next).for_each(Step::run_if_stale));
        }
    });
}

pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}
