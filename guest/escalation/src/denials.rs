//! Denial tracking: when the classifier keeps blocking, the person takes over.

const MOST_IN_A_ROW: u32 = 3;
const MOST_IN_ALL: u32 = 20;

/// The classifier's denials in one session.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub in_a_row: u32,
    pub total: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// By toolgate or by the person.
    Allowed,
    /// The classifier blocked the call, or could not answer.
    Blocked,
}

/// The tally after an outcome.
pub fn count(tally: Tally, outcome: Outcome) -> Tally {
    match outcome {
        Outcome::Allowed => Tally { in_a_row: 0, ..tally },
        Outcome::Blocked => Tally { in_a_row: tally.in_a_row.saturating_add(1), total: tally.total.saturating_add(1) },
    }
}

impl Tally {
    /// Why calls now go to the person, if they do.
    pub(crate) fn limit_reached(self) -> Option<String> {
        if self.total >= MOST_IN_ALL {
            Some(format!("The classifier has denied {} calls in this session, so you decide from now on.", self.total))
        } else if self.in_a_row >= MOST_IN_A_ROW {
            Some(format!("The classifier has denied {} calls in a row, so you decide this one.", self.in_a_row))
        } else {
            None
        }
    }
}
