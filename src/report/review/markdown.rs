use crate::analysis::review::Review;
use crate::report::markdown::{block, code};
use crate::report::terminal::printable;
use crate::text::prose;

/// GitHub takes 65,536 characters in a comment. The rest is room for our last line.
const MOST_BYTES: usize = 65_000;

pub fn write(review: &Review) -> String {
    let (word, counts) = super::verdict(review);
    let mut out = format!("**{word}**: {counts}\n");
    let mut left_out = 0;
    for cluster in super::worth_telling(review) {
        let (name, word) = super::title(cluster);
        let lines: String = super::lines(cluster).iter().map(|line| format!("{}\n", printable(line))).collect();
        let heading = format!("\n{}: {word}\n", code(name));
        let details = format!("\n<details><summary>Details</summary>\n\n{}\n</details>\n", block("text", &lines));
        let room = MOST_BYTES - out.len();
        if !lines.is_empty() && heading.len() + details.len() <= room {
            out.extend([heading, details]);
        } else {
            left_out += usize::from(!lines.is_empty() || heading.len() > room);
            out.extend((heading.len() <= room).then_some(heading));
        }
    }
    if left_out > 0 {
        out += &format!(
            "\nThe details of {} do not fit here; `--format text` has them.\n",
            prose::count(left_out, "cluster")
        );
    }
    out
}
