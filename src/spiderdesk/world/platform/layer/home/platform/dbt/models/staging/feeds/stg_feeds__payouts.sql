select payout_id, takings_date as day, paid_on, charges, fees, refunds, amount
from {{ source('feeds', 'payouts') }}
