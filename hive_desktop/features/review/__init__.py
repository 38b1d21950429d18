"""The review inbox: agents' writes that wait for the owner, and the verdicts on them."""

from hive_desktop.calls.registry import Feature
from hive_desktop.features.review import deciding, listing, replies, showing

FEATURE = Feature(
    operations=(
        deciding.accept_proposals,
        deciding.reject_proposals,
        deciding.reopen_proposals,
        listing.list_proposals,
        showing.show_proposal,
    ),
    replies=(replies.proposals,),
)
