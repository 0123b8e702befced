select stores.store_code, stores.store, stores.region, stores.time_zone, managers.manager
from {{ ref('stg_shop__stores') }} as stores
left join {{ ref('int_store_managers') }} as managers
    on managers.store_code = stores.store_code and managers.valid_to is null
