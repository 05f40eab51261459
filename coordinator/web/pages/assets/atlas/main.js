import { poll, report } from "../lib/api.js";
import { byId, say } from "../lib/dom.js";
import { showCampaign } from "./campaign.js";
import { showOverview } from "./openings.js";

const PERIOD_MS = 5000;
const named = new URLSearchParams(location.search);
const campaign = named.get("campaign");

async function refresh() {
  try {
    await (campaign ? showCampaign(campaign, Number(named.get("from")) || 0) : showOverview());
    say(byId("problem"), "");
  } catch (error) {
    report(byId("problem"), error);
  }
}

byId("up").hidden = !campaign;
byId("game").addEventListener("change", refresh);
poll(PERIOD_MS, refresh);
