// PostgreSQL's own search behind the least that a route can be: no sign-in, no rights, no snippets.
import { createServer } from "node:http";
import pg from "pg";

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
const QUERIES = {
  text: `select id, title from pages, plainto_tsquery('english', $1) as query where words @@ query
    order by ts_rank(words, query) desc limit $2`,
  // (?n) keeps a match to one line. In no order, so that it stops as soon as it has enough.
  regex: "select id, title from pages where content ~ ('(?n)' || $1) limit $2",
};
const server = createServer(async (request, response) => {
  const asked = new URL(request.url, "http://localhost").searchParams;
  const { rows } = await pool.query(QUERIES[asked.get("mode")], [asked.get("q"), asked.get("limit")]);
  response.setHeader("content-type", "application/json").end(JSON.stringify({ items: rows }));
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
