//! A run, as a worker drives it.

use std::cell::RefCell;
use std::io::{self, BufReader, Read};
use std::sync::Arc;

use js_sys::{Function, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::experiment::Run;
use crate::{Experiment, Result};

/// Each piece of a file costs a round trip to the browser's file thread.
const PIECE_BYTES: usize = 1 << 20;

thread_local! {
    /// Reads the file of the job that is advancing. A reader must be `Send`, so it cannot hold this itself.
    static READ_PIECE: RefCell<Option<Function>> = const { RefCell::new(None) };
}

#[wasm_bindgen]
pub struct Job {
    run: Run,
    read_piece: Option<Function>,
    reported: u64,
}

#[wasm_bindgen]
impl Job {
    /// `read_piece(offset, length)` gives bytes of the file that the link names.
    #[wasm_bindgen(constructor)]
    pub fn new(link: &str, read_piece: Option<Function>) -> Result<Job> {
        let mut experiment = Experiment::from_link(link)?;
        if read_piece.is_some() {
            let open = || Box::new(BufReader::with_capacity(PIECE_BYTES, Pieces { offset: 0 }));
            experiment = experiment.attach(Arc::new(move || Ok(open())));
        }
        READ_PIECE.set(read_piece.clone());
        Ok(Self { run: experiment.start(), read_piece, reported: 0 })
    }

    /// Does a few milliseconds of work, and says whether the run is over.
    pub fn advance(&mut self) -> Result<bool> {
        READ_PIECE.set(self.read_piece.clone());
        self.run.advance()
    }

    pub fn progress(&self) -> f64 {
        self.run.progress().fraction
    }

    /// The latest report, unless it has been given already.
    #[wasm_bindgen(js_name = newReport)]
    pub fn new_report(&mut self) -> Option<Vec<u8>> {
        let revision = self.run.progress().revision;
        if self.reported == revision {
            return None;
        }
        self.reported = revision;
        Some(postcard::to_allocvec(&self.run.report()?).expect("reports are plain data"))
    }
}

struct Pieces {
    offset: u64,
}

impl Read for Pieces {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (offset, length) = (JsValue::from(self.offset as f64), JsValue::from(buffer.len()));
        let piece =
            READ_PIECE.with_borrow(|read| read.as_ref()?.call2(&JsValue::NULL, &offset, &length).ok());
        let unreadable =
            || io::Error::other("it has changed or moved since it was opened; drop it here again");
        let piece: Uint8Array = piece.ok_or_else(unreadable)?.unchecked_into();
        let length = piece.length() as usize;
        piece.copy_to(&mut buffer[..length]);
        self.offset += length as u64;
        Ok(length)
    }
}
