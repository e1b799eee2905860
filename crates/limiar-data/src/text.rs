//! From bytes to chunks of whole records, in UTF-8, with every line ending in `\n`.

use std::borrow::Cow;
use std::io::{self, Read};
use std::mem;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use memchr::{memchr, memchr_iter, memrchr};
use unicode_normalization::UnicodeNormalization;

use crate::error::quoted;
use crate::{Error, Result, limits};

/// Small enough that a chunk and its numbers stay in cache.
const CHUNK_BYTES: usize = 1 << 18;
/// The lines that the layout of a file is worked out from, however long they are.
const HEAD_LINES: usize = 16;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Whole records.
pub(crate) struct Chunk {
    pub(crate) text: String,
    /// The number of the first line.
    pub(crate) line: u64,
    pub(crate) line_count: usize,
}

/// The part of a file that is still to be read.
pub(crate) struct Text<'r> {
    reader: Box<dyn Read + 'r>,
    buffer: Vec<u8>,
    /// The line at the start of the buffer.
    line: u64,
    after_return: bool,
    ended: bool,
}

impl<'r> Text<'r> {
    pub(crate) fn new(mut reader: Box<dyn Read + 'r>, encoding: Option<&str>) -> Result<Self> {
        let known = |name: &str| {
            let unknown = || Error::usage(format!("there is no encoding {}", quoted(name)));
            Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(unknown)
        };
        let encoding = encoding.map(known).transpose()?.filter(|&encoding| encoding != UTF_8);
        let mut magic = Vec::new();
        reader.by_ref().take(2).read_to_end(&mut magic)?;
        let gzipped = magic == GZIP_MAGIC;
        let bytes = io::Cursor::new(magic).chain(reader);
        let bytes: Box<dyn Read> =
            if gzipped { Box::new(MultiGzDecoder::new(bytes)) } else { Box::new(bytes) };
        let reader = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .bom_override(true)
            .strip_bom(true)
            .utf8_passthru(true)
            .build(bytes);
        let reader = Box::new(reader);
        Ok(Self { reader, buffer: Vec::new(), line: 1, after_return: false, ended: false })
    }

    /// The next lines, which stay unread.
    pub(crate) fn head(&mut self) -> Result<&str> {
        while !self.ended && (self.buffer.len() < CHUNK_BYTES || self.wants_lines()) {
            self.fill()?;
        }
        let end = whole_lines(&self.buffer);
        if end == 0 && !self.ended {
            return Err(self.too_long());
        }
        let head = &self.buffer[..end];
        let text = str::from_utf8(head);
        let fault = memchr(0, head).into_iter().chain(text.err().map(|e| e.valid_up_to())).min();
        match fault {
            Some(at) => Err(not_text(self.line, &head[..at])),
            None => Ok(text.unwrap_or_default()),
        }
    }

    /// The number of the first unread line.
    pub(crate) fn line(&self) -> u64 {
        self.line
    }

    /// Passes over the start of the [`head`](Self::head).
    pub(crate) fn skip(&mut self, bytes: usize) {
        self.line += count_lines(&self.buffer[..bytes]);
        self.buffer.drain(..bytes);
    }

    /// The next records. `whole_records` gives the length of those that are complete in some text.
    pub(crate) fn chunk(
        &mut self,
        whole_records: impl Fn(&[u8]) -> usize,
    ) -> Result<Option<Chunk>> {
        if self.buffer.len() < CHUNK_BYTES {
            self.fill()?;
        }
        let end = loop {
            match if self.ended { self.buffer.len() } else { whole_records(&self.buffer) } {
                0 if self.ended => return Ok(None),
                0 if self.buffer.len() > limits::LINE_BYTES => return Err(self.too_long()),
                0 => self.fill()?,
                end => break end,
            }
        };
        let rest = self.buffer.split_off(end);
        let (bytes, line) = (mem::replace(&mut self.buffer, rest), self.line);
        self.line += count_lines(&bytes);
        let text = String::from_utf8(bytes).map_err(|error| {
            not_text(line, &error.as_bytes()[..error.utf8_error().valid_up_to()])
        })?;
        Ok(Some(Chunk { text, line, line_count: (self.line - line) as usize }))
    }

    fn wants_lines(&self) -> bool {
        self.buffer.len() <= limits::LINE_BYTES
            && memchr_iter(b'\n', &self.buffer).nth(HEAD_LINES).is_none()
    }

    fn fill(&mut self) -> Result<()> {
        if self.ended {
            return Ok(());
        }
        let start = self.buffer.len();
        let wanted = (start / 2).max(CHUNK_BYTES);
        self.buffer.reserve_exact(wanted);
        let read = self.reader.by_ref().take(wanted as u64).read_to_end(&mut self.buffer)?;
        self.ended = read < wanted;
        self.unify_line_ends(start);
        if self.ended && self.buffer.last().is_some_and(|&byte| byte != b'\n') {
            self.buffer.push(b'\n');
        }
        Ok(())
    }

    /// Turns each `\r\n` and `\r` from `start` on into `\n`.
    fn unify_line_ends(&mut self, start: usize) {
        let (mut read, mut written) = (start, start);
        while read < self.buffer.len() {
            read += usize::from(mem::take(&mut self.after_return) && self.buffer[read] == b'\n');
            let found = memchr(b'\r', &self.buffer[read..]);
            let end = found.map_or(self.buffer.len(), |at| read + at + 1);
            if read != written {
                self.buffer.copy_within(read..end, written);
            }
            (read, written) = (end, written + end - read);
            if found.is_some() {
                self.buffer[written - 1] = b'\n';
                self.after_return = true;
            }
        }
        self.buffer.truncate(written);
    }

    fn too_long(&self) -> Error {
        let limit = limits::LINE_BYTES >> 20;
        Error::line(
            self.line,
            format!("a line is over {limit} MiB long, or a quote is never closed"),
        )
    }
}

/// The length of the lines that are complete.
pub(crate) fn whole_lines(bytes: &[u8]) -> usize {
    memrchr(b'\n', bytes).map_or(0, |at| at + 1)
}

pub(crate) fn count_lines(bytes: &[u8]) -> u64 {
    memchr_iter(b'\n', bytes).count() as u64
}

/// Text without the spaces, visible or not, at its ends.
#[inline]
pub(crate) fn trim(text: &str) -> &str {
    let ends = [text.as_bytes().first(), text.as_bytes().last()];
    if ends.iter().all(|end| end.is_some_and(u8::is_ascii_graphic)) {
        return text;
    }
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\x1a'))
}

/// Text with each accented letter as one character, however the system that saved it spells them.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }
}

fn not_text(line: u64, before: &[u8]) -> Error {
    Error::line(
        line + count_lines(before),
        "this is not UTF-8 text; name its encoding, as in `--encoding windows-1252`, \
         or save a workbook as CSV",
    )
}
