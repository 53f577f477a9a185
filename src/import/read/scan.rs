//! Reads files on one thread while the others work on the pieces.

use std::sync::mpsc::sync_channel;

use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use super::Body;
use super::piece::{File, Piece};
use super::sheet::Content;
use crate::import::terms::Step;
use crate::model::{BlobId, Progress};

/// Hands `work` all the pieces in order, some at a time. Returns the hash of each file's contents.
pub fn scan(
    files: &[File],
    progress: &Progress,
    mut work: impl FnMut(Vec<Piece>) -> Step<()>,
) -> Step<Vec<BlobId>> {
    let wave_len = (rayon::current_num_threads() * 4).max(32);
    let (sender, receiver) = sync_channel(wave_len);
    std::thread::scope(|scope| {
        let reader = scope.spawn(move || {
            let mut hashes = Vec::new();
            for (index, file) in files.iter().enumerate() {
                let (mut hash, mut is_wanted) = (Xxh3::new(), true);
                let streamed = file.stream(progress, &mut |content, is_last| {
                    progress.check()?;
                    hash.update(match &content {
                        Content::Text(text, _) => text.as_bytes(),
                        Content::Cells(grid) => grid.text.as_bytes(),
                    });
                    is_wanted = sender.send(Piece { file: index, content, is_last }).is_ok();
                    Ok(is_wanted)
                });
                streamed?;
                if !is_wanted {
                    break;
                }
                if !file.sheet.can_lack_header() {
                    file.sheet.names.iter().for_each(|name| hash.update(name.as_bytes()));
                }
                hash.update(file.sheet.given.text.as_bytes());
                hashes.push(BlobId(hash.digest128()));
            }
            Step::Ok(hashes)
        });
        let waves = std::iter::repeat_with(|| Vec::from_iter(receiver.iter().take(wave_len)));
        let worked = waves.take_while(|wave| !wave.is_empty()).try_for_each(&mut work);
        drop(receiver);
        let hashes = reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        // A file that is being written explains any fault that was found in it.
        files.iter().try_for_each(|file| file.source.check_unchanged())?;
        worked.and(hashes)
    })
}

/// Works on the pieces side by side. Of several faults, the first in the files is the one reported.
pub fn each_body<T: Send>(
    files: &[File],
    wave: Vec<Piece>,
    work: impl Fn(&Body) -> Step<T> + Sync,
) -> Step<Vec<T>> {
    let results =
        wave.into_par_iter().with_max_len(1).map(|piece| work(&Body::new(&files[piece.file], piece)?));
    results.collect::<Vec<_>>().into_iter().collect()
}
