//! Times `umber::compile` for bench/bindings.py, which describes the requests.

use std::error::Error;
use std::time::{Duration, Instant};
use std::{fs, io};

fn main() -> Result<(), Box<dyn Error>> {
    for line in io::stdin().lines() {
        let line = line?;
        let words: Vec<&str> = line.split('\t').collect();
        let (runs, source) = (words[0].parse()?, fs::read(words[1])?);
        let options = umber::Options::new().entry(words[2]);
        let options =
            words[3..].iter().fold(options, |options, value| options.set("override", value));

        let (mut best, mut size) = (Duration::MAX, 0);
        for _ in 0..runs {
            let start = Instant::now();
            size = umber::compile(&source, &options)?.code().len();
            best = best.min(start.elapsed());
        }
        println!("{} {size}", best.as_secs_f64());
    }
    Ok(())
}
