//! A call on a thread of its own, which stands for a process. It runs only while the simulation
//! waits for it, so the order of all system calls follows from the scenario.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

use super::scenario::{Fault, Point};
use super::site::Recorder;
use crate::disk::seam::hook::{CAN_EXCHANGE, IS_SIGNALLED, SLEEP, hooked, with_syncs};
use crate::disk::seam::{Durable, Step};
use crate::disk::{Deferral, FORMER_STAMPS};

type Order = (Option<Fault>, Option<Point>);

pub enum Report<T> {
    /// It is about to make this system call.
    Stopped(Step),
    /// It waits for another process.
    Waiting,
    /// With its answer, if it lived to give one.
    Ended(Option<T>),
    Panicked,
}

pub struct Process<T> {
    orders: Sender<Order>,
    reports: Receiver<Report<T>>,
}

/// The thread's side of a [`Process`].
struct Hooks<T> {
    orders: Receiver<Order>,
    reports: Sender<Report<T>>,
    recorder: Recorder,
    fault: Option<Fault>,
    stop: Option<Point>,
}

impl<T: Send + 'static> Process<T> {
    /// Nothing happens before the first [`Self::run`].
    pub fn new(
        recorder: Recorder,
        can_exchange: bool,
        call: impl FnOnce() -> T + Send + 'static,
    ) -> Self {
        let ((to_thread, orders), (reports, from_thread)) = (channel(), channel());
        let stamps = FORMER_STAMPS.with_borrow(Clone::clone);
        thread::spawn(move || {
            FORMER_STAMPS.set(stamps);
            CAN_EXCHANGE.set(can_exchange);
            let syncs = recorder.clone();
            let hooks =
                Rc::new(RefCell::new(Hooks { orders, reports, recorder, fault: None, stop: None }));
            let (for_steps, for_sleeps) = (hooks.clone(), hooks.clone());
            hooks.borrow_mut().await_order();
            SLEEP.set(Some(Box::new(move |time| {
                for_sleeps.borrow_mut().pause(Report::Waiting);
                time
            })));
            let answer = hooked(
                move |step| for_steps.borrow_mut().before(step),
                || with_syncs(move |what: Durable, _| syncs.sync(what), call),
            );
            let hooks = hooks.borrow();
            let is_alive = hooks.fault != Some(Fault::Kill) && !IS_SIGNALLED.get();
            _ = hooks.reports.send(Report::Ended(is_alive.then_some(answer)));
        });
        Self { orders: to_thread, reports: from_thread }
    }

    pub fn run(&self, fault: Option<Fault>, until: Option<Point>) -> Report<T> {
        _ = self.orders.send((fault, until));
        self.reports.recv().unwrap_or(Report::Panicked)
    }
}

impl<T> Hooks<T> {
    fn await_order(&mut self) {
        let (fault, stop) = self.orders.recv().unwrap_or((Some(Fault::Kill), None));
        (self.fault, self.stop) = (fault.or(self.fault), stop);
        if fault == Some(Fault::Signal) {
            IS_SIGNALLED.set(true);
        }
    }

    fn is_dead(&mut self) -> bool {
        if IS_SIGNALLED.get() && !Deferral::is_in_force() {
            self.fault = Some(Fault::Kill);
        }
        self.fault == Some(Fault::Kill)
    }

    fn pause(&mut self, report: Report<T>) {
        if !self.is_dead() {
            _ = self.reports.send(report);
            self.await_order();
        }
    }

    /// A dead process unwinds with every system call failing, and so leaves what a kill leaves.
    fn before(&mut self, step: Step) -> io::Result<()> {
        self.recorder.before(step);
        if let Some(stop) = &mut self.stop {
            stop.step.take_if(|awaited| *awaited == step);
            match stop {
                Point { step: None, then: 0 } => self.pause(Report::Stopped(step)),
                Point { step: None, then } => *then -= 1,
                _ => {}
            }
        }
        if self.is_dead() || self.fault.take_if(|fault| *fault == Fault::Error).is_some() {
            return Err(io::Error::other("injected"));
        }
        Ok(())
    }
}
