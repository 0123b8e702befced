select supplier_code, name as supplier, country, currency
from {{ source('shop', 'suppliers') }}
