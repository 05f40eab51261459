//! Gives each check to a free thread of this machine, or to a trusted machine that asks for one.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use five_protocol::{CheckOrder, CheckReply, CheckRequest, Ruling};
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore, mpsc, oneshot};
use tokio::time::{sleep, timeout};

use super::rulings::rule_within;
use crate::error::Error;
use crate::locks::locked;

/// How long another machine's request is held while there is nothing to check.
const HOLD: Duration = Duration::from_secs(5);
/// A smaller proof is checked here, if a thread is free, in less time than a round trip.
const SMALL_PROOF_BYTES: usize = 4 << 10;
/// An order that has had no ruling for so long, and longer for its size, is given out again.
const PATIENCE: Duration = Duration::from_secs(2);
const PATIENT_BYTES_PER_SECOND: u32 = 100_000;

pub struct Pool {
    threads: Arc<Semaphore>,
    /// For each of them.
    memory_mb: usize,
    /// The held requests of other machines.
    offers: Mutex<VecDeque<oneshot::Sender<Arc<CheckOrder>>>>,
    new_offer: Notify,
    awaited: Mutex<HashMap<u64, mpsc::Sender<Ruling>>>,
    is_closing: Arc<AtomicBool>,
}

enum Checker {
    Here(OwnedSemaphorePermit),
    Elsewhere(oneshot::Sender<Arc<CheckOrder>>),
}

impl Pool {
    pub fn new(threads: usize, memory_mb: usize, is_closing: Arc<AtomicBool>) -> Pool {
        Pool {
            threads: Arc::new(Semaphore::new(threads)),
            memory_mb,
            offers: Mutex::default(),
            new_offer: Notify::new(),
            awaited: Mutex::default(),
            is_closing,
        }
    }

    /// Ends the checks that wait.
    pub fn close(&self) {
        self.threads.close();
    }

    pub async fn check(&self, order: &Arc<CheckOrder>) -> Result<Ruling, Error> {
        let (sender, mut rulings) = mpsc::channel(1);
        locked(&self.awaited).insert(order.id, sender);
        let ruling = self.until_ruled(order, &mut rulings).await;
        locked(&self.awaited).remove(&order.id);
        match ruling {
            // A check that a shutdown cut short says nothing of the proof, which may be sent again.
            Ok(Ruling::Undecided(_)) if self.is_closing.load(Relaxed) => Err(Error::closing()),
            _ => ruling,
        }
    }

    async fn until_ruled(
        &self,
        order: &Arc<CheckOrder>,
        rulings: &mut mpsc::Receiver<Ruling>,
    ) -> Result<Ruling, Error> {
        let bytes = order.proof.0.len();
        let mut patience = PATIENCE + Duration::from_secs(bytes as u64) / PATIENT_BYTES_PER_SECOND;
        let mut pause = None;
        loop {
            let next = async {
                if let Some(pause) = pause {
                    sleep(pause).await;
                }
                self.free_checker(bytes < SMALL_PROOF_BYTES).await
            };
            let checker = tokio::select! {
                Some(ruling) = rulings.recv() => return Ok(ruling),
                checker = next => checker?,
            };
            match checker {
                Checker::Here(thread) => return Ok(self.check_here(order, thread).await),
                Checker::Elsewhere(offer) => {
                    pause = offer.send(Arc::clone(order)).is_ok().then_some(patience);
                    patience += pause.unwrap_or_default();
                }
            }
        }
    }

    async fn check_here(&self, order: &Arc<CheckOrder>, thread: OwnedSemaphorePermit) -> Ruling {
        let (order, stop) = (Arc::clone(order), Arc::clone(&self.is_closing));
        let memory_mb = self.memory_mb;
        let checking = tokio::task::spawn_blocking(move || {
            let _thread = thread;
            rule_within(&order, memory_mb, Some(stop))
        });
        let crashed = |_| Ruling::Undecided("the checker crashed on the proof".to_owned());
        checking.await.unwrap_or_else(crashed)
    }

    async fn free_checker(&self, is_small: bool) -> Result<Checker, Error> {
        if is_small && let Ok(thread) = Arc::clone(&self.threads).try_acquire_owned() {
            return Ok(Checker::Here(thread));
        }
        let offer = async {
            loop {
                if let Some(offer) = locked(&self.offers).pop_front() {
                    return offer;
                }
                self.new_offer.notified().await;
            }
        };
        tokio::select! {
            biased;
            offer = offer => Ok(Checker::Elsewhere(offer)),
            thread = Arc::clone(&self.threads).acquire_owned() => {
                thread.map(Checker::Here).map_err(|_| Error::closing())
            }
        }
    }

    /// Serves a trusted machine.
    pub async fn exchange(&self, request: CheckRequest) -> CheckReply {
        if let Some((id, ruling)) = request.ruling
            && let Some(waiter) = locked(&self.awaited).get(&id)
        {
            // Of two rulings on one order the first is taken.
            drop(waiter.try_send(ruling));
        }
        let (offer, order) = oneshot::channel();
        {
            let mut offers = locked(&self.offers);
            offers.retain(|offer| !offer.is_closed());
            offers.push_back(offer);
        }
        self.new_offer.notify_one();
        let order = timeout(HOLD, order).await.ok().and_then(Result::ok);
        CheckReply {
            order: order.map(Arc::unwrap_or_clone),
        }
    }
}
