select assignment_id, store_code, staff_id, valid_from, valid_to
from {{ source('shop', 'store_managers') }}
