select id as visit_id, visitor_id, channel, visited_at from {{ source('raw', 'visits') }}
