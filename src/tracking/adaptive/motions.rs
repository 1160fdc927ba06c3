//! Choosing the motion that explains some particles best.

use super::{FEW_LEFTOVERS, Flow, Pair, clouds};
use crate::Result;
use crate::device::Device;
use crate::progress::Run;
use crate::tracking::matching::{
    AppearanceModel, Association, Errors, Inertia, InertialShares, LinkTable, Links, diffusion,
};
use crate::tracking::space::{Cloud, spacing_within};

/// A motion with these log odds for each source leaves so few links in doubt that later frames need not be asked.
pub(in crate::tracking) const DECISIVE: f64 = 2.5;
/// The widest errors of a first motion, in spacings. At that, half of the links are wrong.
pub(super) const WIDEST: f32 = 0.7;
/// And of a later one, in the spacings of the leftovers. They gather wherever a map failed, which wider errors would take
/// for a motion.
const WIDEST_LATER: f32 = 0.15;
/// Detections also hop between the blemishes of one blurred object. So a later motion whose errors pass this many
/// spacings of the whole frame must have these log odds for each leftover.
const LEAP: (f64, f64) = (0.2, 2.0);
/// A map bends towards its own links, which flatters it by up to these log odds for each source.
const FLOW_COST: f64 = 0.15;
/// A few leftovers that had no flow are searched again only once they are this many times as many, as a new stream would
/// make them. That bar falls by the second factor with each pair, so they are also searched every ten pairs or so.
const MORE_LEFTOVERS: (f64, f64) = (1.1, 0.99);
/// After a search for first steps has failed, it waits twice as many frames as before, up to this many.
const LONGEST_WAIT: usize = 16;

/// What the earlier pairs of a recording have shown: of their first motions, and of their later ones.
#[derive(Default)]
pub(in crate::tracking) struct Memory([MotionMemory; 2]);

#[derive(Default)]
struct MotionMemory {
    appearance: AppearanceModel,
    shares: InertialShares,
    /// If the last search found no flow: the share of the frame that it was among.
    without_flow: Option<f64>,
    /// For the search for first steps: how many turns it waits, and how many it has.
    wait: usize,
    waited: usize,
}

impl Memory {
    /// Whether the next pair is sure to be searched for a flow.
    pub fn expects_flow(&self) -> bool {
        self.0[0].without_flow.is_none()
    }

    /// Whether [`link_by_inertia`] has anything to try. If not, this counts as a turn that it has waited.
    pub fn may_find_inertia(&mut self, is_steady: bool) -> bool {
        let MotionMemory { wait, waited, .. } = &mut self.0[0];
        let may = is_steady || waited >= wait;
        *waited += usize::from(!may);
        may
    }
}

enum Motion {
    Diffusion(Errors),
    Inertia(Inertia),
}

impl Motion {
    fn errors(&self) -> &Errors {
        match self {
            Self::Diffusion(errors) | Self::Inertia(Inertia { errors, .. }) => errors,
        }
    }
}

fn likeliest(motions: impl IntoIterator<Item = Motion>) -> Option<Motion> {
    motions.into_iter().max_by(|a, b| a.errors().log_odds.total_cmp(&b.errors().log_odds))
}

/// The particles of a pair that are still unlinked.
pub(super) struct Round<'a> {
    pub pair: &'a Pair<'a>,
    pub clouds: [&'a Cloud<'a>; 2],
    pub is_first: bool,
    /// What [`diffusion::estimate`] gives, if that is known.
    pub diffusion: Option<Option<Errors>>,
}

impl Round<'_> {
    /// The links of the likeliest motion, if any beats chance. A flow may follow, for the particles that are new.
    pub fn associate(
        &self,
        run: &mut Run,
        memory: &mut Memory,
        find_flow: impl FnOnce(&mut Run) -> Result<Option<Flow>>,
    ) -> Result<Vec<Association>> {
        let (device, memory) = (run.device, &mut memory.0[usize::from(!self.is_first)]);
        let odds_of = |own: &Option<Motion>| own.as_ref().map_or(0.0, |own| own.errors().log_odds);
        let left = self.clouds[0].len() as f64 / self.pair.frames[0].tree.len() as f64;
        let are_ghosts = |before: f64| left < FEW_LEFTOVERS && left < MORE_LEFTOVERS.0 * before;
        let (mut own, flow) = match memory.without_flow {
            None => {
                let flow = find_flow(run)?;
                memory.without_flow = flow.is_none().then_some(left);
                (run.stage("nearest", 0.0, |_| self.own_motion(device, self.odds_to_beat(&flow)))?, flow)
            }
            Some(before) => {
                let own = run.stage("nearest", 0.0, |_| self.own_motion(device, f64::MIN))?;
                let is_needless = self.is_decisive(odds_of(&own)) || are_ghosts(before);
                let flow = if is_needless { None } else { find_flow(run)? };
                memory.without_flow =
                    flow.is_none().then_some(if is_needless { before * MORE_LEFTOVERS.1 } else { left });
                (own, flow)
            }
        };
        let (flow_odds, to_beat) = (flow.as_ref().map_or(0.0, |flow| flow.log_odds), self.odds_to_beat(&flow));

        run.stage("nearest", 0.0, |_| {
            if !self.is_decisive(odds_of(&own).max(flow_odds)) {
                own = likeliest(own.take().into_iter().chain(self.first_steps(device, memory)?.map(Motion::Inertia)));
            }
            let (flow, context) = (flow.map(|flow| flow.association), &self.pair.context);
            let mut associations = match own.filter(|own| own.errors().log_odds > to_beat) {
                None => Vec::from_iter(flow),
                Some(Motion::Diffusion(errors)) => {
                    vec![diffusion::associate(device, self.clouds, &errors, context.limit)?]
                }
                Some(Motion::Inertia(inertia)) => {
                    let flow = flow.filter(|_| self.is_decisive(flow_odds));
                    let shares = flow.is_none().then_some(&mut memory.shares);
                    [inertia.associate(device, self.clouds, context, shares)?].into_iter().chain(flow).collect()
                }
            };
            associations.iter_mut().try_for_each(|it| self.weigh_appearances(device, it, memory))?;
            Ok(associations)
        })
    }

    /// The log odds with which another motion is taken before this flow.
    fn odds_to_beat(&self, flow: &Option<Flow>) -> f64 {
        flow.as_ref().map_or(0.0, |flow| flow.log_odds) - FLOW_COST * self.clouds[0].len() as f64
    }

    fn is_decisive(&self, log_odds: f64) -> bool {
        log_odds > DECISIVE * self.clouds[0].len() as f64
    }

    /// The likelier of those that need neither neighbours nor later frames. It may lack one that is no likelier than
    /// a `rival`.
    fn own_motion(&self, device: &Device, rival: f64) -> Result<Option<Motion>> {
        let (widest, whole) = (if self.is_first { WIDEST } else { WIDEST_LATER }, &self.pair.frames[1].tree);
        let diffusion =
            self.diffusion.map_or_else(|| diffusion::estimate(device, self.clouds, widest), Ok)?.map(Motion::Diffusion);
        let inertia =
            Inertia::of_last_steps(device, self.clouds, &self.pair.context, (widest, rival))?.map(Motion::Inertia);
        let leap = LEAP.0 * spacing_within(self.pair.radius, whole.len(), whole.dimension);
        let is_sound = |it: &Errors| {
            self.is_first || f64::from(it.scale) < leap || it.log_odds > LEAP.1 * self.clouds[0].len() as f64
        };
        Ok(likeliest(diffusion.into_iter().chain(inertia).filter(|motion| is_sound(motion.errors()))))
    }

    fn first_steps(&self, device: &Device, memory: &mut MotionMemory) -> Result<Option<Inertia>> {
        memory.waited += 1;
        if self.pair.context.later.is_empty() || memory.waited <= memory.wait {
            return Ok(None);
        }
        let inertia = Inertia::of_later_frames(device, self.clouds, &self.pair.context)?;
        (memory.wait, memory.waited) = (if inertia.is_some() { 0 } else { (2 * memory.wait + 1).min(LONGEST_WAIT) }, 0);
        Ok(inertia)
    }

    fn weigh_appearances(&self, device: &Device, links: &mut Association, memory: &mut MotionMemory) -> Result<()> {
        let [Some(from), Some(to)] = self.pair.frames.map(|frame| frame.appearances.as_ref()) else { return Ok(()) };
        memory.appearance.weigh(device, links, [(from, self.clouds[0].tree), (to, self.clouds[1].tree)])
    }
}

/// The links of a sparse pair whose particles keep their velocities, if that has more than these log odds.
pub(in crate::tracking) fn link_by_inertia(
    run: &mut Run,
    pair: &Pair,
    memory: &mut Memory,
    least_odds: f64,
) -> Result<Option<Links>> {
    let (device, memory, [sources, targets]) = (run.device, &mut memory.0[0], pair.frames.map(|frame| &frame.tree));
    let clouds = clouds(run, [sources, targets], Some(pair.radius))?;
    let round = Round { pair, clouds: clouds.each_ref(), is_first: true, diffusion: None };
    let is_likely = |inertia: &Inertia| inertia.errors.log_odds > least_odds;
    let inertia = match Inertia::of_last_steps(device, round.clouds, &pair.context, (WIDEST_LATER, least_odds))?
        .filter(is_likely)
    {
        None => round.first_steps(device, memory)?.filter(is_likely),
        known => known,
    };
    let Some(inertia) = inertia else { return Ok(None) };
    let mut association = inertia.associate(device, round.clouds, &pair.context, Some(&mut memory.shares))?;
    round.weigh_appearances(device, &mut association, memory)?;
    let mut table = LinkTable::new(device, sources.len(), targets.len())?;
    table.record(device, &association.winners, sources, targets)?;
    table.finish(device).map(Some)
}
