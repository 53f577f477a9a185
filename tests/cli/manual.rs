//! The examples of the manual run as they are written, on the sample.

use crate::program::Shop;

fn sample() -> Shop {
    let shop = Shop::empty();
    std::fs::create_dir(shop.path("sample_data")).unwrap();
    crowdlens::sample::FILES
        .iter()
        .for_each(|(name, bytes)| shop.write(&format!("sample_data/{name}"), bytes));
    shop
}

/// An example's line without the program and the project.
fn in_batch(example: &str) -> Option<String> {
    Some(example.trim().strip_prefix("crowdlens-cli ")?.replacen(" shop.crowdlens", "", 1))
}

#[test]
fn the_command_line_page_prints_what_it_says() {
    let (shop, page) = (sample(), include_str!("../../docs/command-line.md").replace("\\\n", ""));
    let examples = page
        .split("```console\n")
        .skip(1)
        .flat_map(|block| block.split("```").next().unwrap().split("$ ").skip(1));
    let mut shown = 0;
    for (line, expected) in examples.map(|example| example.split_once('\n').unwrap()) {
        let printed = shop.text(&in_batch(line).unwrap());
        if !expected.is_empty() {
            assert_eq!(printed, expected, "{line}");
            shown += 1;
        }
    }
    assert!(shown >= 3);
}

#[test]
fn each_question_has_an_example_in_its_help_that_runs() {
    let shop = sample();
    shop.json("import sample_data/customers.csv");
    shop.json("import sample_data/orders.csv");
    let commands = "info report activity orders profile cross trend retention rfm compare movement crowds members user predict lookalike check copy";
    for command in commands.split(' ') {
        let examples = Vec::from_iter(shop.text(&format!("{command} --help")).lines().filter_map(in_batch));
        assert!(!examples.is_empty(), "{command}");
        examples.iter().for_each(|example| assert!(shop.json(example).is_object()));
    }
}
