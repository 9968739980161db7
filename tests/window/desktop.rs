//! The viewer on an X server of its own, driven by xdotool.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use image::RgbImage;
use tempfile::TempDir;

/// Only a failure waits this long.
const DEADLINE: Duration = Duration::from_secs(120);
pub const SCREEN: [u32; 2] = [320, 240];

/// Polls until there is an answer.
#[track_caller]
pub fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < DEADLINE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// A process that ends with the test.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub struct Desktop {
    viewer: Process,
    _server: Process,
    display: String,
    folder: TempDir,
    window: String,
}

fn has_tools() -> bool {
    let is_missing = |tool: &&str| Command::new(tool).arg("-help").output().is_err();
    let Some(tool) = ["Xvfb", "xdotool"].into_iter().find(is_missing) else { return true };
    assert!(
        std::env::var_os("CI").is_none(),
        "{tool} is not installed, and CI may not skip the window tests"
    );
    // The test harness would swallow `eprintln!`.
    let note =
        format!("SKIPPED {}: {tool} is not installed\n", std::thread::current().name().unwrap_or("a test"));
    std::io::stderr().write_all(note.as_bytes()).unwrap();
    false
}

impl Desktop {
    /// Opens `rastrum view` on files with these names and contents, unless the test has to be skipped.
    pub fn open(files: &[(&str, &str)], options: &str) -> Option<Self> {
        if !has_tools() {
            return None;
        }
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());

        // The server picks a free display, and prints its number when it is ready.
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-nocursor", "-screen", "0"]);
        server.arg(format!("{}x{}x24", SCREEN[0], SCREEN[1])).arg("-fbdir").arg(folder.path());
        let mut server = Process(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next();
        let display = format!(":{}", number.expect("Xvfb did not start").unwrap());

        let mut viewer = Command::new(env!("CARGO_BIN_EXE_rastrum"));
        viewer.arg("view").args(files.iter().map(|(name, _)| name)).args(options.split_whitespace());
        viewer.stdout(std::fs::File::create(folder.path().join("stdout")).unwrap());
        viewer.stderr(std::fs::File::create(folder.path().join("stderr")).unwrap());
        // As in a container or a remote shell, where that input method is not running.
        viewer.env("XMODIFIERS", "@im=ibus");
        let viewer = Process(viewer.env("DISPLAY", &display).current_dir(&folder).spawn().unwrap());

        let mut desktop = Self { viewer, _server: server, display, folder, window: String::new() };
        desktop.window =
            wait_for("the window", || desktop.try_xdotool("search --onlyvisible --name rastrum"));
        desktop.xdotool("windowmove WINDOW 0 0 windowfocus WINDOW mousemove 20 60");
        Some(desktop)
    }

    fn try_xdotool(&self, words: &str) -> Option<String> {
        let words = words.replace("WINDOW", &self.window);
        let output =
            Command::new("xdotool").args(words.split(' ')).env("DISPLAY", &self.display).output().unwrap();
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
    }

    /// Runs xdotool, with `WINDOW` standing for the viewer's, and returns what it prints.
    #[track_caller]
    pub fn xdotool(&self, words: &str) -> String {
        self.try_xdotool(words).unwrap_or_else(|| panic!("xdotool {words} failed: {}", self.read("stderr")))
    }

    pub fn set_keyboard_layout(&self, name: &str) {
        assert!(
            Command::new("setxkbmap").arg(name).env("DISPLAY", &self.display).status().unwrap().success()
        );
    }

    /// A file in the viewer's folder. Its output goes to `stdout` and `stderr` there.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The whole screen. The server keeps it in an XWD file, which ends with the pixels.
    pub fn screenshot(&self) -> RgbImage {
        let (file, [width, height]) = (std::fs::read(self.path("Xvfb_screen0")).unwrap(), SCREEN);
        let pixels = file[file.len() - (width * height * 4) as usize..].as_chunks::<4>().0;
        RgbImage::from_fn(width, height, |x, y| {
            let [_, red, green, blue] = u32::from_ne_bytes(pixels[(y * width + x) as usize]).to_be_bytes();
            [red, green, blue].into()
        })
    }

    pub fn exit_status(&mut self) -> ExitStatus {
        wait_for("the viewer to exit", || self.viewer.0.try_wait().unwrap())
    }
}
