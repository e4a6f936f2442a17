//! Which of the things that a power cut could leave are tried.

/// From how many ways each unsynced thing can end up, the combinations to try.
pub type Choose = fn(&[usize]) -> Vec<Vec<usize>>;

/// Each way to choose one number below each of `sizes`.
pub fn every_choice(sizes: &[usize]) -> Vec<Vec<usize>> {
    let digits = |mut number: usize| {
        let digit = |size: &usize| {
            let digit = number % size;
            number /= size;
            digit
        };
        sizes.iter().map(digit).collect()
    };
    (0..sizes.iter().product()).map(digits).collect()
}

/// All lost and all kept, and each of those with any one thing different.
pub fn near_all_or_nothing(sizes: &[usize]) -> Vec<Vec<usize>> {
    let mut choices = Vec::new();
    for base in [vec![0; sizes.len()], sizes.iter().map(|size| size - 1).collect()] {
        for (at, &size) in sizes.iter().enumerate() {
            choices
                .extend((0..size).map(|other| [&base[..at], &[other], &base[at + 1..]].concat()));
        }
    }
    choices
}
