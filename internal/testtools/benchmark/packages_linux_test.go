package benchmark_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/packages/store"
	"github.com/triggerfish/triggerfish/internal/scan/parse/treecache"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

var clients = []struct{ name, pinned, imports, call string }{
	{"zod", "zod@4.6.7", `{ z }`, `z.object({ n: z.coerce.number().int(), mail: z.email() }).parse({ n: "4", mail: "a@b.example" })`},
	{"cheerio", "cheerio@1.2.0", `{ load }`, `load("<ul><li>a<li>b</ul>")("li").last().text()`},
	{"openai", "openai@7.79.0", `OpenAI`, `new OpenAI({ apiKey: key, baseURL: base }).models.retrieve("m")`},
	{"stripe", "stripe@23.4.0", `Stripe`, `new Stripe(key, { host: new URL(base).hostname, telemetry: false }).customers.retrieve("c")`},
	{"supabase", "@supabase/supabase-js@2.109.0", `{ createClient }`,
		`createClient(base, key, { auth: { persistSession: false, autoRefreshToken: false } }).from("t").select().single()`},
	{"aws-dynamodb", "@aws-sdk/client-dynamodb@3.1189.0", `{ DynamoDBClient, ListTablesCommand }`,
		`new DynamoDBClient({ endpoint: base, region: "us-east-1", credentials: { accessKeyId: "id", secretAccessKey: key } })` +
			`.send(new ListTablesCommand({}))`},
}

const clientPlugin = `import IMPORTS from "PACKAGE";

const base = "https://api.example.com";
export const manifest = {
  name: "client", version: "1.0.0", description: "Uses a package.",
  classification: "PUBLIC", trust: "sandboxed", declaredEndpoints: [base],
};
export const toolDefinitions = [{ name: "go", description: "Makes one call.", parameters: {} }];
export const createExecutor = ({ config: { key } }: any) => async () => JSON.stringify(await CALL);
`

// BenchmarkPackages scans plugins as `npm install` leaves them. A cold scan has the archives, but none of their trees.
func BenchmarkPackages(b *testing.B) {
	binary, data := build(b), b.TempDir()
	b.Setenv("TRIGGERFISH_DATA_DIR", data)
	bundle := contender{name: "esbuild", command: []string{peer(b, "@esbuild/*/bin/esbuild"), "--bundle", "--platform=node", "mod.ts"}}
	warm, cold := scanner("warm", binary, ".", 0), scanner("cold", binary, ".", 0)
	cold.before = func() { reeftest.Must(b, os.RemoveAll(filepath.Join(store.In(data), treecache.Folder))) }
	warmProduct, coldProduct, count := 1.0, 1.0, 0.0
	for _, client := range clients {
		b.Run(client.name, func(b *testing.B) {
			dir, name := filepath.Join(b.TempDir(), "client"), client.pinned[:strings.LastIndex(client.pinned, "@")]
			reeftest.Write(b, dir, map[string]string{
				"mod.ts":       strings.NewReplacer("IMPORTS", client.imports, "PACKAGE", name, "CALL", client.call).Replace(clientPlugin),
				"package.json": `{"private": true, "type": "module"}`,
			})
			run(b, dir, "npm", "install", "--silent", "--prefer-offline", "--ignore-scripts", "--no-audit", "--save-exact", client.pinned)
			times := compareTimes(b, dir, warm, cold, bundle)
			warmProduct, coldProduct, count = warmProduct*times[0]/times[2], coldProduct*times[1]/times[2], count+1
			b.ReportMetric(times[1]/times[2], "cold/esbuild")
			b.ReportMetric(math.Pow(warmProduct, 1/count), "warm-mean-so-far")
			b.ReportMetric(math.Pow(coldProduct, 1/count), "cold-mean-so-far")
		})
	}
}
