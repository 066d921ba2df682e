-- How many requests a second the service takes. It ends with one line of JSON.
--
--   wrk -t1 -c8 -d10s -s load_tests/ceiling.lua http://127.0.0.1:3000/classify [-- BODIES [PAUSE]]
--
-- BODIES is a file with a JSON body on each line. PAUSE is the mean time, in milliseconds, that
-- each connection waits between requests.

local requests, sent, threads = {}, 0, {}
refused = 0

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  local function add(body)
    table.insert(requests, wrk.format("POST", nil, { ["Content-Type"] = "application/json" }, body))
  end
  if args[1] then
    for body in io.lines(args[1]) do add(body) end
  else
    add('{"mailbox": "demo", "model": "fast", "text": "Hi! The invoice is overdue."}')
  end
  local pause = tonumber(args[2] or 0)
  if pause > 0 then
    function delay() return math.floor(math.random() * 2 * pause + 0.5) end
  end
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end

function response(status)
  if status == 429 then refused = refused + 1 end
end

function done(summary, latency)
  local all_refused, errors = 0, summary.errors
  for _, thread in ipairs(threads) do all_refused = all_refused + thread:get("refused") end
  local failed = errors.connect + errors.read + errors.write + errors.timeout + errors.status
  print(string.format(
    '{"requests_a_second": %.1f, "p50_ms": %.3f, "p99_ms": %.3f, "errors": %d, "refused": %d}',
    summary.requests / summary.duration * 1e6, latency:percentile(50) / 1000,
    latency:percentile(99) / 1000, failed - all_refused, all_refused))
end
