//! Adding and changing campaigns, and keeping a task at work for each.

use std::collections::HashMap;
use std::sync::Arc;

use five_game::{Game, Rule};
use five_migrations::schema::{CampaignTerms, Entry};
use tokio::task::{AbortHandle, JoinSet};

use super::coordinator::Coordinator;
use crate::agenda::{Campaign, CampaignStatus, Family};
use crate::error::Error;
use crate::locks::locked;
use crate::storage::Stored;
use crate::volunteers::ensure_showable;

const MAX_CAMPAIGNS: usize = 64;

impl Coordinator {
    /// Gives a folder that has never had a campaign the openings that Swap2 needs most.
    pub fn add_starter_campaign(&self) -> Result<(), Error> {
        if locked(&self.campaigns).is_empty() {
            let game = Game {
                rule: Rule::Standard,
                ..Game::default()
            };
            let (stones, area) = (5, 5);
            self.add_campaign(
                "Swap2 openings".to_owned(),
                &Family::Openings { game, stones, area },
            )?;
        }
        Ok(())
    }

    pub(crate) fn add_campaign(
        &self,
        name: String,
        family: &Family,
    ) -> Result<CampaignStatus, Error> {
        ensure_showable(&name)?;
        if self.listed_campaigns().len() >= MAX_CAMPAIGNS {
            return Err(Error::refused(format!(
                "there may be {MAX_CAMPAIGNS} campaigns; remove one"
            )));
        }
        let positions = family.positions()?;
        let terms = CampaignTerms {
            name,
            is_paused: false,
            is_removed: false,
        };
        let _one_at_a_time = locked(&self.campaign_changes);
        let id = locked(&self.campaigns)
            .keys()
            .next_back()
            .map_or(1, |last| last + 1);
        let entry = Entry::Campaign {
            id,
            family: family.to_record(),
            terms: terms.clone(),
        };
        self.ensure_ready()?;
        // It is listed even if the commit fails: the journal has the entry, and writes it when it can.
        let offset = self
            .scheduler
            .ask_blocking(move |scheduler| scheduler.record_campaign(&entry))?;
        let campaign = Arc::new(Campaign::new(id, offset, terms, Default::default()));
        campaign.list(|| Ok((family.kind(), positions)));
        locked(&self.campaigns).insert(id, Arc::clone(&campaign));
        self.campaigns_changed.notify_one();
        self.commit()
            .map(|()| campaign.status(self.settings.job_budget))
    }

    pub(crate) fn change_campaign(
        &self,
        campaign: &Campaign,
        change: impl FnOnce(&mut CampaignTerms),
    ) -> Result<CampaignStatus, Error> {
        let _one_at_a_time = locked(&self.campaign_changes);
        let mut terms = campaign.terms.borrow().clone();
        change(&mut terms);
        ensure_showable(&terms.name)?;
        let entry = Entry::CampaignTerms {
            id: campaign.id,
            terms: terms.clone(),
        };
        self.decree(move |scheduler| Ok(scheduler.record_campaign(&entry)))?;
        campaign.terms.send_replace(terms.clone());
        if terms.is_removed {
            // Only its id is needed from now on.
            let husk = Campaign::new(campaign.id, campaign.offset, terms, Default::default());
            locked(&self.campaigns).insert(campaign.id, Arc::new(husk));
            self.campaigns_changed.notify_one();
        }
        Ok(campaign.status(self.settings.job_budget))
    }

    /// The oldest first.
    pub(crate) fn listed_campaigns(&self) -> Vec<Arc<Campaign>> {
        let campaigns = locked(&self.campaigns);
        let listed = campaigns
            .values()
            .filter(|campaign| !campaign.terms.borrow().is_removed);
        listed.cloned().collect()
    }

    pub(crate) fn campaign_statuses(&self) -> Vec<CampaignStatus> {
        let campaigns = self.listed_campaigns().into_iter();
        (campaigns.map(|campaign| campaign.status(self.settings.job_budget))).collect()
    }

    pub(super) async fn watch_campaigns(self: Arc<Self>) {
        let (mut tasks, mut running) = (JoinSet::new(), HashMap::<u32, AbortHandle>::new());
        loop {
            let listed = self.listed_campaigns();
            let is_gone = |id: &u32, _: &mut _| !listed.iter().any(|campaign| campaign.id == *id);
            running
                .extract_if(is_gone)
                .for_each(|(_, task)| task.abort());
            for campaign in listed {
                let task = running.entry(campaign.id);
                task.or_insert_with(|| tasks.spawn(Arc::clone(&self).see_to_campaign(campaign)));
            }
            while tasks.try_join_next().is_some() {}
            self.campaigns_changed.notified().await;
        }
    }
}
