/** The sample, started with its `conformance` profile. */
export const baseUrl = process.env.STREAMS_URL ?? "http://127.0.0.1:8080";
