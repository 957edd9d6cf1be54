import { runConformanceTests } from "@durable-streams/server-conformance-tests";
import { baseUrl } from "./server.js";

// Subscriptions are not served, and their tests stay off: one of them names an address outside this machine.
runConformanceTests({ baseUrl, subscriptions: false });
