//! Starting the program under test, and collecting what it did.

use std::{
    fs::{self, File},
    io::{self, Seek, Write},
    path::PathBuf,
    process::{Child, Command, ExitStatus, Stdio},
    thread,
    time::Duration,
};

use wait_timeout::ChildExt;

use crate::{
    options::Options,
    scratch::{CALLER_VARIABLES, Scratch},
};

/// How long the copies of a parallel call get to start, before their input ends for all at once.
const TIME_TO_START: Duration = Duration::from_millis(100);

/// One run of the program.
#[derive(Default)]
pub(crate) struct Call {
    pub args: Vec<String>,
    pub stdin: Vec<u8>,
    /// `None` if the program ran out of time, and was killed.
    pub status: Option<ExitStatus>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub read_input: bool,
}

impl Call {
    pub fn names_an_encoding(&self) -> bool {
        self.args.iter().any(|word| word.contains("-encoding"))
            || str::from_utf8(&self.stdin).is_ok_and(|input| input.contains("\"encoding\""))
    }
}

/// The program in a case's folder.
///
/// The streams are files, so that a program that reads nothing, or leaves a child holding its
/// output, cannot block the runner.
pub(crate) struct Program<'a> {
    pub options: &'a Options,
    pub scratch: &'a Scratch,
}

impl Program<'_> {
    pub fn run(&self, call: &mut Call) -> io::Result<()> {
        let path = self.stream("stdin", 0);
        fs::write(&path, &call.stdin)?;
        let mut input = File::open(path)?;
        let child = self.command(call, 0)?.stdin(input.try_clone()?).spawn()?;
        self.finish(child, call, 0)?;
        call.read_input = input.stream_position()? > 0;
        Ok(())
    }

    /// Each input must fit a pipe's buffer.
    pub fn run_together(&self, calls: &mut [Call]) -> io::Result<()> {
        let (mut children, mut inputs) = (Vec::new(), Vec::new());
        for (copy, call) in calls.iter().enumerate() {
            let mut child = self.command(call, copy)?.stdin(Stdio::piped()).spawn()?;
            // A copy that has already exited is judged by its output.
            inputs.push(child.stdin.take().inspect(|mut input| _ = input.write_all(&call.stdin)));
            children.push(child);
        }
        thread::sleep(TIME_TO_START);
        drop(inputs);
        let mut copies = children.into_iter().zip(calls).enumerate();
        copies.try_for_each(|(copy, (child, call))| self.finish(child, call, copy))
    }

    pub fn command(&self, call: &Call, copy: usize) -> io::Result<Command> {
        let mut command = match self.scratch.limits.as_str() {
            "" => Command::new(&self.options.program),
            limits => {
                let mut shell = Command::new("sh");
                shell.args(["-c", &after_commands(limits), "sh"]).arg(&self.options.program);
                shell
            }
        };
        for name in CALLER_VARIABLES {
            command.env_remove(name);
        }
        command
            .args(&self.options.arguments)
            .args(&call.args)
            .envs(&self.scratch.env)
            .current_dir(&self.scratch.project)
            .stdout(File::create(self.stream("stdout", copy))?)
            .stderr(File::create(self.stream("stderr", copy))?);
        Ok(command)
    }

    pub fn finish(&self, mut child: Child, call: &mut Call, copy: usize) -> io::Result<()> {
        call.status = child.wait_timeout(self.options.timeout)?;
        if call.status.is_none() {
            child.kill()?;
            child.wait()?;
        }
        call.stdout.extend(fs::read(self.stream("stdout", copy))?);
        call.stderr = fs::read(self.stream("stderr", copy))?;
        Ok(())
    }

    fn stream(&self, name: &str, copy: usize) -> PathBuf {
        self.scratch.folder.join(format!("{name}-{copy}"))
    }
}

/// A shell script that runs `commands`, and then its arguments.
pub(crate) fn after_commands(commands: &str) -> String {
    format!(r#"{commands} exec "$@""#)
}
