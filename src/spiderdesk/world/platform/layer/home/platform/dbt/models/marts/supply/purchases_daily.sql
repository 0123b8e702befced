select day, supplier_code, category, currency, sum(units) as units, sum(amount) as amount, sum(value_usd) as value_usd
from {{ ref('fct_deliveries') }}
group by day, supplier_code, category, currency
