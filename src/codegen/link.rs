//! Link options. They are set here, and not in `.cargo/config.toml`, so that every install route gets them.

use std::env;

const WINDOWS_STACK_BYTES: usize = 16 << 20;

pub fn configure() -> crate::Result<()> {
    let target = env::var("TARGET")?;
    // The guard starts before every tool call, and most of its time would go to the dynamic loader.
    if target.ends_with("-linux-gnu") {
        // At a fixed address, no pointer in the binary's tables has to be relocated.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder inside, there is one library fewer to load.
        println!("cargo::rustc-link-arg-bins=-Wl,--push-state,--whole-archive,-l:libgcc_eh.a,--pop-state");
    }
    // Windows gives the main thread 1 MiB, too little for shell that nests up to our limits.
    if target.ends_with("-windows-msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:{WINDOWS_STACK_BYTES}");
    } else if target.ends_with("-windows-gnu") {
        println!("cargo::rustc-link-arg-bins=-Wl,--stack,{WINDOWS_STACK_BYTES}");
    }
    Ok(())
}
