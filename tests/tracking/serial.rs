//! Equations 1 to 7 of the paper, on one thread and with every sum in full.

use thalweg::tracking::{Schedule, Skirt};

type Point = [f64; 3];

fn squared_distance(a: &Point, b: &Point) -> f64 {
    (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2) + (a[2] - b[2]).powi(2)
}

fn winner(stimulus: &Point, weights: &[Point]) -> usize {
    let mut best = (f64::INFINITY, 0);
    for (neuron, weight) in weights.iter().enumerate() {
        let distance = squared_distance(stimulus, weight);
        if distance < best.0 {
            best = (distance, neuron);
        }
    }
    best.1
}

/// The links between two frames, and the number of iterations. Only alpha may be left to the data.
pub fn serial_links(x: &[Point], y: &[Point], skirt: Skirt, schedule: &Schedule) -> (Vec<(usize, usize)>, usize) {
    // Equations 1, 2 and 7.
    let share = |a: &Point, b: &Point, r: f64| {
        let d = squared_distance(a, b).sqrt();
        match skirt {
            Skirt::Sigmoid => 1.0 - 1.0 / (1.0 + (-(d - r) * schedule.lambda).exp()),
            _ if d <= r => 1.0,
            Skirt::Ohmi => (-(d - r).powi(2) / (2.0 * r * r)).exp(),
            Skirt::Labonte => 0.0,
        }
    };
    // Equations 3 and 4.
    let learn = |weights: &mut Vec<Point>, origins: &[Point], stimuli: &[Point], r: f64, alpha: f64| {
        let old = weights.clone();
        for stimulus in stimuli {
            let c = winner(stimulus, &old);
            for (weight, origin) in weights.iter_mut().zip(origins) {
                let gain = alpha.min(0.5) * share(&origins[c], origin, r);
                (0..3).for_each(|axis| weight[axis] += gain * (stimulus[axis] - old[c][axis]));
            }
        }
    };

    let (mut v, mut w, mut r, mut alpha) = (x.to_vec(), y.to_vec(), schedule.initial_radius, schedule.alpha);
    if alpha == 0.0 {
        alpha = 2.0 * y.len() as f64 / y.iter().flat_map(|a| y.iter().map(|b| share(a, b, r))).sum::<f64>();
    }
    let mut iterations = 0;
    while r > schedule.final_radius {
        learn(&mut w, y, &v, r, alpha);
        learn(&mut v, x, &w, r, alpha);
        // Equations 5 and 6.
        (r, alpha, iterations) = (schedule.beta * r, alpha / schedule.beta, iterations + 1);
    }
    let nearest = (0..v.len()).map(|i| (i, winner(&v[i], &w)));
    let is_match =
        |&(i, j): &(usize, usize)| winner(&w[j], &v) == i && squared_distance(&v[i], &w[j]) <= schedule.epsilon.powi(2);
    (nearest.filter(is_match).collect(), iterations)
}

/// Table 1's radii, with the paper's open values filled in.
pub fn table_1(beta: f64) -> Schedule {
    Schedule { initial_radius: 100.0, final_radius: 0.1, alpha: 0.0, beta, lambda: 1.0, epsilon: 1.0 }
}

/// Table 1's betas and numbers of iterations.
pub const TABLE_1: [(f64, usize); 6] = [(0.70, 20), (0.75, 25), (0.80, 31), (0.85, 43), (0.90, 66), (0.95, 135)];
