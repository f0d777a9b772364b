// Goes through the standard library and the allocator, on two threads.
use std::collections::{BTreeMap, HashSet};

fn sorted_words() -> usize {
    let mut counts = BTreeMap::new();
    for n in 0..20000u64 {
        *counts.entry(format!("word{}", n * 7919 % 10007)).or_insert(0) += 1;
    }
    let mut words: Vec<_> = counts.into_keys().collect::<HashSet<_>>().into_iter().collect();
    words.sort();
    words.len()
}

fn work() -> usize {
    (0..100).map(|_| sorted_words()).sum()
}

fn main() {
    let other = std::thread::spawn(work);
    println!("{}", work() + other.join().unwrap());
}
