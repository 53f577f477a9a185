//! A damaged file gives the right answer or says that it is damaged.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::program::{PROJECT, Shop};
use crate::{LIBRARY_QUESTIONS, QUESTIONS, furnished};

fn names_the_damage(message: &str) -> bool {
    // A changed header can also read as another kind of file, or as a later version.
    ["this project is damaged", "is not a Crowdlens project", "a newer Crowdlens"]
        .iter()
        .any(|cause| message.contains(cause))
}

#[test]
fn changed_or_missing_bytes_never_change_a_figure() {
    let (shop, lines) = (furnished(), format!("{QUESTIONS}{LIBRARY_QUESTIONS}check\n"));
    let (whole, right) = (shop.read(PROJECT), shop.batch(&lines).unwrap());
    assert!(right.iter().all(|reply| reply["error"].is_null()), "{right:?}");
    let in_use = Vec::from_iter((0..whole.len()).filter(|at| whole[*at] != 0));
    let (mut random, mut noticed) = (StdRng::seed_from_u64(8), 0);
    for trial in 0..300 {
        let mut bytes = whole.clone();
        match trial % 10 {
            0 => bytes.truncate(random.random_range(1..whole.len())),
            1 => bytes[random.random_range(0..100)] ^= 1 << random.random_range(0..8),
            2 => bytes[random.random_range(0..whole.len())..]
                .iter_mut()
                .take(500)
                .for_each(|byte| *byte = random.random()),
            _ => bytes[*in_use.choose(&mut random).unwrap()] ^= random.random_range(1..=255),
        }
        shop.write(PROJECT, &bytes);
        let errors = match shop.batch(&lines) {
            Err(message) => vec![message],
            Ok(replies) => {
                assert!(
                    replies == right || replies[right.len() - 1]["error"].is_string(),
                    "trial {trial}: check missed it"
                );
                let wrong = replies.iter().zip(&right).filter(|(reply, right)| reply != right);
                wrong.map(|(reply, _)| reply["error"].to_string()).collect()
            }
        };
        assert!(errors.iter().all(|message| names_the_damage(message)), "trial {trial}: {errors:?}");
        noticed += usize::from(!errors.is_empty());
    }
    assert!(noticed > 200, "{noticed}");
}

#[test]
fn a_newer_file_is_refused_untouched() {
    let shop = Shop::imported();
    let version = crowdlens::project::FORMAT_VERSION + 1;
    rusqlite::Connection::open(shop.path(PROJECT))
        .unwrap()
        .pragma_update(None, "user_version", version)
        .unwrap();
    let before = shop.read(PROJECT);
    for line in ["info", "import orders.csv", "save A --crowd TRUE"] {
        assert!(shop.failure(line).contains("saved by a newer Crowdlens"), "{line}");
    }
    assert!(before == shop.read(PROJECT));
}

#[test]
fn a_copy_answers_as_the_project_does() {
    let shop = Shop::imported();
    let before = crate::state(&shop);
    shop.json("copy copy.crowdlens");
    assert!(shop.failure("copy orders.csv").contains("exists already"));
    std::fs::rename(shop.path("copy.crowdlens"), shop.path(PROJECT)).unwrap();
    assert_eq!(crate::state(&shop), before);
}
