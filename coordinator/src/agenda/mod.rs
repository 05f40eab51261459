//! What is wanted beside the targets: strangers' requests and the operator's campaigns. This is only
//! their state; the service works them off.

mod campaign;
mod family;
mod fifths;
mod requests;

pub use self::campaign::{Campaign, CampaignStatus, Campaigns, load_campaigns};
pub use self::family::{Family, Positions};
pub use self::fifths::FourthMove;
pub use self::requests::{Request, RequestStatus, Requests};
