//! The processes that run one job together, over a transport that the caller supplies.
//!
//! Every exchange starts with a roll call of all ranks. A rank that has failed answers the next one with its error and
//! takes no further part, so the others, wherever they are, fail with that error too, and none is left waiting.

mod message;

use std::hash::BuildHasher;

use crate::device::lists::*;
use crate::{Error, Result};
pub(crate) use message::{Message, Reader};

/// A rank must not run out of memory while another sends. It makes sure of room for so many words before the roll call.
/// More take a second one.
const FEW_WORDS: u64 = 1 << 19;
/// A transport between processes, such as MPI. It is called on the job's own thread, and each call may block.
pub trait Ranks {
    /// This process's number, from 0.
    fn rank(&self) -> usize;
    /// The number of processes.
    fn count(&self) -> usize;
    /// Fills `all` with the words of every rank, in order. All ranks call this with equally many.
    fn all_gather(&mut self, own: &[u64], all: &mut [u64]);
    /// Sends words, which arrive in the order sent.
    fn send(&mut self, to: usize, words: &[u64]);
    /// Receives as many words as were sent.
    fn receive(&mut self, from: usize, words: &mut [u64]);
}

/// What one rank has exchanged, apart from roll calls.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Traffic {
    pub sent_bytes: usize,
    pub received_bytes: usize,
    pub roll_calls: usize,
}

/// This process among those of a job. The default is a process on its own.
///
/// All ranks must start the same jobs in the same order. Once one has failed, so does every later job of this team.
#[derive(Default)]
pub struct Team {
    ranks: Option<Box<dyn Ranks>>,
    /// What the first rank to fail has told all.
    failure: Option<Vec<u64>>,
    traffic: Traffic,
}

/// The room for an error: its kind, two sizes, and its text.
const ERROR_WORDS: usize = 256;

impl Team {
    /// Joins the other ranks, which must all do the same. Those on one host share out its GPUs.
    pub fn new(ranks: Box<dyn Ranks>) -> Self {
        let mut team = Self { ranks: Some(ranks).filter(|ranks| ranks.count() > 1), ..Self::default() };
        if team.count() > 1 {
            let host = gethostname::gethostname();
            let hosts = team.gather_words(&[rustc_hash::FxBuildHasher.hash_one(host)]);
            crate::device::prefer_gpu(hosts[..team.rank()].iter().filter(|&&host| host == hosts[team.rank()]).count());
        }
        team
    }

    /// This process's number. Rank 0 joins the results.
    pub fn rank(&self) -> usize {
        self.ranks.as_ref().map_or(0, |ranks| ranks.rank())
    }

    /// The number of processes.
    pub fn count(&self) -> usize {
        self.ranks.as_ref().map_or(1, |ranks| ranks.count())
    }

    /// What this rank has exchanged so far.
    pub fn traffic(&self) -> Traffic {
        self.traffic
    }

    /// Ends a step that all ranks take: all succeed, or all get the error of the lowest rank that has failed.
    pub fn agree<T>(&mut self, outcome: Result<T>) -> Result<T> {
        if self.ranks.is_some() {
            self.roll_call(&[], outcome.as_ref().err())?;
        }
        outcome
    }

    /// Goes on after a failure, as all ranks must.
    pub(crate) fn recover(&mut self) {
        self.failure = None;
    }

    /// The least number that any rank gives.
    pub(crate) fn least(&mut self, number: u64) -> Result<u64> {
        Ok(self.roll_call(&[number], None)?.iter().fold(number, |least, answer| least.min(answer[0])))
    }

    pub(crate) fn all(&mut self, holds: bool) -> Result<bool> {
        Ok(self.least(holds.into())? == 1)
    }

    /// Gives each rank its message, and returns that from each.
    pub(crate) fn exchange(&mut self, mut outgoing: Vec<Message>) -> Result<Vec<Message>> {
        let own = self.rank();
        outgoing.iter_mut().enumerate().filter(|(rank, _)| *rank != own).for_each(|(_, message)| message.seal());
        let mut incoming = self.swap(|rank| &outgoing[rank].words)?;
        incoming[own] = outgoing.swap_remove(own);
        Ok(incoming)
    }

    /// On rank 0, the message of each rank. The others get empty ones.
    pub(crate) fn gather(&mut self, own: Message) -> Result<Vec<Message>> {
        self.gather_on(0, own)
    }

    pub(crate) fn gather_on(&mut self, rank: usize, own: Message) -> Result<Vec<Message>> {
        let mut outgoing = vec![Message::default(); self.count()];
        outgoing[rank] = own;
        self.exchange(outgoing)
    }

    /// The message of each rank.
    pub(crate) fn all_gather(&mut self, mut own: Message) -> Result<Vec<Message>> {
        own.seal();
        let mut incoming = self.swap(|_| &own.words)?;
        incoming[self.rank()] = own;
        Ok(incoming)
    }

    /// The message of rank 0.
    pub(crate) fn broadcast(&mut self, own: Message) -> Result<Message> {
        Ok(self.all_gather(if self.rank() == 0 { own } else { Message::default() })?.swap_remove(0))
    }

    /// Each rank meets its partners in ascending order, and the lower of two sends first. So no ring of them can wait.
    fn swap<'a>(&mut self, words_for: impl Fn(usize) -> &'a [u64]) -> Result<Vec<Message>> {
        let (own, mut incoming) = (self.rank(), vec![Message::default(); self.count()]);
        expect_to_take(if self.count() > 1 { 8 * FEW_WORDS as usize } else { 0 });
        let sizes = self.roll_call(&Vec::from_iter((0..self.count()).map(|to| words_for(to).len() as u64)), None)?;
        let others = |rank: usize| (0..sizes.len()).filter(move |&other| other != rank);
        if (0..self.count()).any(|rank| others(rank).map(|other| sizes[other][rank]).sum::<u64>() > FEW_WORDS) {
            others(own).for_each(|other| incoming[other].words = with_room(sizes[other][own] as usize));
            self.roll_call(&[], None)?;
        }
        let Some(ranks) = &mut self.ranks else { return Ok(incoming) };
        for other in others(own) {
            let (sent, received) = (words_for(other), &mut incoming[other].words);
            received.resize(sizes[other][own] as usize, 0);
            for is_sending in [own < other, other < own] {
                if is_sending && !sent.is_empty() {
                    ranks.send(other, sent);
                } else if !is_sending && !received.is_empty() {
                    ranks.receive(other, received);
                }
            }
            self.traffic.sent_bytes += 8 * sent.len();
            self.traffic.received_bytes += 8 * received.len();
        }
        Ok(incoming)
    }

    /// Each rank's `answer`, of at most a word for each rank. All have one length, so that a failure fits any.
    fn roll_call(&mut self, answer: &[u64], error: Option<&Error>) -> Result<Vec<Vec<u64>>> {
        if self.failure.is_none() {
            let mut own = vec![0; self.count() + 1];
            own[..answer.len()].copy_from_slice(answer);
            own[self.count()] = error.is_some().into();
            self.traffic.roll_calls += 1;
            let answers = Vec::from_iter(self.gather_words(&own).chunks(own.len()).map(<[u64]>::to_vec));
            let Some(failed) = answers.iter().position(|answer| answer[self.count()] == 1) else { return Ok(answers) };
            let errors = self.gather_words(&error.map_or(vec![0; ERROR_WORDS], words_of));
            self.failure = errors.chunks(ERROR_WORDS).nth(failed).map(<[u64]>::to_vec);
        }
        Err(error_in(self.failure.as_deref().unwrap_or_default()))
    }

    fn gather_words(&mut self, own: &[u64]) -> Vec<u64> {
        let mut all = own.repeat(self.count());
        if let Some(ranks) = &mut self.ranks {
            ranks.all_gather(own, &mut all);
        }
        all
    }
}

/// The kinds that callers act on keep their kind. Any other keeps its text.
fn words_of(error: &Error) -> Vec<u64> {
    let (head, text) = match error {
        Error::Cancelled => ([0; 3], String::new()),
        Error::OverLimit { needed, limit } => ([1, *needed, *limit], String::new()),
        Error::OutOfMemory { place, bytes } => ([2, *bytes, usize::from(*place == "GPU")], String::new()),
        Error::Cuda(text) => ([3, 0, 0], text.clone()),
        Error::NoGpu(text) => ([4, 0, 0], text.clone()),
        other => ([5, 0, 0], other.to_string()),
    };
    let mut words = Message::of(&head).put(&text.as_bytes()[..text.len().min(8 * (ERROR_WORDS - 5))]).words.clone();
    words.resize(ERROR_WORDS, 0);
    words
}

fn error_in(words: &[u64]) -> Error {
    let message = Message::from(words.to_vec());
    let mut reader = message.reader();
    let (head, text) = (reader.take::<usize>(), String::from_utf8_lossy(reader.take()).into_owned());
    match *head {
        [0, ..] => Error::Cancelled,
        [1, needed, limit] => Error::OverLimit { needed, limit },
        [2, bytes, is_gpu] => Error::OutOfMemory { place: ["host", "GPU"][is_gpu], bytes },
        [3, ..] => Error::Cuda(text),
        [4, ..] => Error::NoGpu(text),
        _ => Error::Input(text),
    }
}
