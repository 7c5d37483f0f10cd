use crate::analysis::review::{Review, Status};
use crate::report::terminal::{BOLD, GREEN, Paint, RED, printable};

pub fn write(review: &Review, paint: Paint) -> String {
    let (word, counts) = super::verdict(review);
    let color = if review.is_worse() || review.count(Status::Error) > 0 { RED } else { GREEN };
    let mut out = format!("{}: {counts}\n", paint.with(color.bold(), word));
    for cluster in super::worth_telling(review) {
        let (name, word) = super::title(cluster);
        out += &format!("\n{}: {word}\n", paint.with(BOLD, printable(name)));
        for line in super::lines(cluster) {
            out += &format!("  {}\n", paint.wrapped(&line, 6).replace('\n', "\n      "));
        }
    }
    out
}
