use crate::analysis::review::Review;
use crate::report::markdown::{block, inline};
use crate::report::terminal::escape;
use crate::text::prose;

/// GitHub takes 65,536 characters in a comment. The rest is room for our last lines.
const MOST_BYTES: usize = 65_000;

pub fn write(review: &Review) -> String {
    let stories = super::stories(review);
    let (mut parts, mut room, mut left_out) = (Vec::new(), MOST_BYTES, 0);
    for story in &stories {
        let heading = format!("**{}: {}**\n", inline(story.name), inline(&story.headline));
        let reasons: String = story
            .reasons
            .iter()
            .map(|line| format!("- {}\n", inline(line)))
            .collect();
        let lines: String = story
            .details
            .iter()
            .map(|line| format!("{}\n", escape(line)))
            .collect();
        let details = format!(
            "<details><summary>Details</summary>\n\n{}\n</details>\n",
            block("text", &lines)
        );
        let mut of_story = vec![
            heading,
            reasons,
            if lines.is_empty() { lines } else { details },
        ];
        of_story.retain(|part| !part.is_empty());
        let size = |parts: &[String]| parts.iter().map(|part| part.len() + 1).sum::<usize>();
        left_out += usize::from(size(&of_story) > room);
        while size(&of_story) > room {
            of_story.pop();
        }
        room -= size(&of_story);
        parts.extend(of_story);
    }
    if left_out > 0 {
        let clusters = prose::count(left_out, "cluster");
        parts.push(format!(
            "The details of {clusters} do not fit here; `--format text` has them.\n"
        ));
    }
    let at = if stories.iter().any(|story| story.is_notable) {
        parts.len()
    } else {
        0
    };
    parts.insert(at, super::verdict(review, &stories) + "\n");
    parts.join("\n")
}
