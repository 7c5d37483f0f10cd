use crate::analysis::review::{Review, Status};
use crate::report::terminal::{BOLD, GREEN, RED, Terminal, escape};

pub fn write(review: &Review, paint: Terminal) -> String {
    let stories = super::stories(review);
    let mut parts: Vec<String> = Vec::new();
    for story in &stories {
        let heading = paint.with(BOLD, escape(&format!("{}: {}", story.name, story.headline)));
        let lines = story
            .reasons
            .iter()
            .chain(&story.details)
            .map(|line| format!("  {}\n", paint.wrapped(line, 6).replace('\n', "\n      ")));
        parts.push(format!("{heading}\n{}", lines.collect::<String>()));
    }
    let color = if review.is_worse() || review.count(Status::Error) > 0 {
        RED
    } else {
        GREEN
    };
    let at = if stories.iter().any(|story| story.is_notable) {
        parts.len()
    } else {
        0
    };
    parts.insert(
        at,
        paint.with(color.bold(), super::verdict(review, &stories)) + "\n",
    );
    parts.join("\n")
}
