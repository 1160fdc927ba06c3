//! Choosing a sheet's columns for x, y, z, frames and times. Where two could be meant, the user hears of it.

use super::TableOptions;
use super::cells::{Cells, number_in};
use super::names::{Fit, Role};
use super::sheet::Sheet;
use crate::Result;
use crate::error::refuse;
use crate::io::quoted;
use crate::tracking::Columns;

/// By role.
#[derive(Default)]
pub(super) struct Roles {
    pub places: [Option<usize>; 5],
    /// Empty where none is given.
    pub units: [String; 5],
    /// Whether frames or times come from a name that only may mean them, such as `Slice`.
    pub is_clock_a_guess: bool,
}

impl Roles {
    pub fn choose(sheet: &mut Sheet, options: &TableOptions) -> Result<Self> {
        let (mut roles, mut fits) = (Self::default(), [None; 5]);
        // A column that was chosen by hand is not free for another role.
        let (by_hand, automatic): (Vec<_>, Vec<_>) =
            Role::ALL.iter().partition(|&&role| options.column(role).is_some());
        for role in by_hand.into_iter().chain(automatic) {
            let (fit, place) = roles.find(role, sheet, options.column(role))?.unzip();
            (fits[role as usize], roles.places[role as usize]) = (fit, place);
        }
        if roles.at(Role::Frame) == roles.at(Role::Time) {
            roles.places[Role::Frame as usize] = None;
        }
        roles.is_clock_a_guess = fits[3].or(fits[4]).is_some_and(|fit| fit >= Fit::Loose);

        for (role, place) in Role::ALL.into_iter().zip(roles.places) {
            let Some(place) = place else { continue };
            let name = &sheet.columns[place].name;
            if let Some(other) = Role::ALL[..role as usize].iter().find(|&&other| roles.at(other) == Some(place)) {
                refuse!("column {} is chosen for both {} and {}", quoted(name), other.name(), role.name());
            }
            let below = sheet.units.get(place).map(String::as_str).filter(|unit| !unit.is_empty());
            let unit = below.unwrap_or(role.split_unit(name).1);
            roles.units[role as usize] = role.known_unit(unit).unwrap_or(unit).to_owned();
        }
        roles.compare_units(sheet)?;
        Ok(roles)
    }

    pub fn at(&self, role: Role) -> Option<usize> {
        self.places[role as usize]
    }

    fn find(&self, role: Role, sheet: &mut Sheet, wanted: Option<&str>) -> Result<Option<(Fit, usize)>> {
        let (line, names, is_needed) = (sheet.header_line, sheet.names(), matches!(role, Role::X | Role::Y));
        let mut found = role.candidates(&names, wanted);
        let is_free =
            |place| !self.places.contains(&Some(place)) || role == Role::Time && self.at(Role::Frame) == Some(place);
        found.retain(|&(_, place)| wanted.is_some() || is_free(place));
        let Some(&(fit, place)) = found.first() else {
            let listed = Columns::listed(&names);
            let number = wanted.and_then(|wanted| wanted.trim().parse::<usize>().ok());
            return match (wanted, number.filter(|number| (1..=names.len()).contains(number))) {
                (_, Some(number)) => Ok(Some((Fit::Exact, number - 1))),
                (Some(wanted), _) if !is_needed && wanted.eq_ignore_ascii_case("none") => Ok(None),
                (Some(wanted), _) => {
                    let what = ["x", "y", "z", "frames", "times"][role as usize];
                    refuse!("line {line}: there is no column {wanted:?} to take {what} from; {listed}")
                }
                _ if is_needed => {
                    refuse!("line {line}: there is no column {:?}; {listed}; {}", role.name(), role.advice())
                }
                _ => Ok(None),
            };
        };
        let is_rival = |&&(other_fit, other): &&(Fit, usize)| {
            (other_fit == fit || wanted.is_none() && other_fit != Fit::LastResort)
                && !are_alike(&sheet.columns[place].cells, &sheet.columns[other].cells)
        };
        if let Some(&(rival_fit, rival)) = found[1..].iter().find(is_rival) {
            let [first, second] = [place, rival].map(|n| format!("{} (column {})", quoted(names[n]), n + 1));
            let doubt = format!("line {line}: both {first} and {second} could be {}", role.name());
            if rival_fit == fit {
                refuse!("{doubt}; {}", role.advice());
            }
            sheet.warnings.push(format!("{doubt}, and the former was taken; {}", role.advice()));
        }
        Ok(Some((if wanted.is_some() { Fit::Exact } else { fit }, place)))
    }

    /// Distances mean nothing unless the axes share a unit.
    fn compare_units(&self, sheet: &mut Sheet) -> Result<()> {
        for [a, b] in [[Role::X, Role::Y], [Role::X, Role::Z], [Role::Y, Role::Z]] {
            let [first, second] = [a, b].map(|role| &self.units[role as usize]);
            if first.is_empty() || second.is_empty() || first.eq_ignore_ascii_case(second) {
                continue;
            }
            let (line, units) = (sheet.header_line, [first, second].map(|unit| quoted(unit)));
            let doubt = format!("line {line}: {} is in {} and {} in {}", a.name(), units[0], b.name(), units[1]);
            if a.known_unit(first).is_some() && b.known_unit(second).is_some() {
                refuse!("{doubt}, but the axes need one unit");
            }
            sheet.warnings.push(format!("{doubt}, which were taken for one unit"));
            break;
        }
        Ok(())
    }
}

fn are_alike(a: &Cells, b: &Cells) -> bool {
    a.iter().zip(b.iter()).all(|(a, b)| a == b || number_in(a).is_some_and(|a| Some(a) == number_in(b)))
}
