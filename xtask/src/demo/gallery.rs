//! The lessons as one page that needs no other file and no network.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::lesson::{Frame, Lesson, Part, is_numeric, verdict};

const TITLE: &str = "Pattern classification, step by step";

pub(super) fn page(lessons: &[Lesson]) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (TITLE) }
                style { (PreEscaped(include_str!("gallery.css"))) }
            }
            body {
                header {
                    h1 { (TITLE) }
                    p { "Every picture and number here was computed by "
                        code { "cargo xtask demo" }
                        ". Drag a slider, or click it and use the arrow keys." }
                    @if lessons.len() > 1 {
                        nav { ol { @for Lesson { demo, .. } in lessons {
                            li value=(demo.number()) { a href={ "#" (demo.name) } { (demo.title) } }
                        } } }
                    }
                }
                @for Lesson { demo, parts } in lessons {
                    section id=(demo.name) {
                        h2 {
                            (demo.number()) ". " (demo.title) " "
                            code { "cargo xtask demo " (demo.name) }
                        }
                        @for one in parts { (part(one)) }
                    }
                }
                script { (PreEscaped(include_str!("gallery.js"))) }
            }
        }
    };
    page.into_string()
}

fn part(part: &Part) -> Markup {
    match part {
        Part::Text(paragraph) => html! { p { (paragraph) } },
        Part::Claim { sentence, holds } => html! {
            p.claim.failed[!holds] { b { (verdict(*holds)) } " " (sentence) }
        },
        Part::Table(rows) => table(rows),
        Part::Picture(picture) => html! { figure { (PreEscaped(picture.to_string())) } },
        Part::Slider { name, frames, start } => slider(name, frames, *start),
    }
}

fn table(rows: &[Vec<String>]) -> Markup {
    let right = |column| is_numeric(rows, column);
    html! {
        table {
            tr { @for (at, cell) in rows[0].iter().enumerate() { th.numeric[right(at)] { (cell) } } }
            @for row in &rows[1..] {
                tr { @for (at, cell) in row.iter().enumerate() { td.numeric[right(at)] { (cell) } } }
            }
        }
    }
}

fn slider(name: &str, frames: &[Frame], start: usize) -> Markup {
    html! {
        div.slider {
            div.controls {
                button type="button" { "Play" }
                label {
                    (name)
                    input type="range" autocomplete="off" max=(frames.len() - 1) value=(start);
                }
            }
            div.frames {
                @for (at, Frame { caption, figure }) in frames.iter().enumerate() {
                    figure.shown[at == start] {
                        figcaption { (caption) }
                        (PreEscaped(figure.to_string()))
                    }
                }
            }
        }
    }
}
