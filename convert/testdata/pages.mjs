// Queries a file with hyparquet and its page index. The arguments are the file and a JSON list of filters.
// It prints, for each, the ids found and the bytes fetched beyond the footer.
import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } from 'hyparquet'
import { compressors } from 'hyparquet-compressors'

const [path, filters] = process.argv.slice(1)
const whole = await asyncBufferFromFile(path)
const metadata = await parquetMetadataAsync(whole)
const parsers = { geometryFromBytes: bytes => bytes }

const answers = []
for (const filter of JSON.parse(filters)) {
  let bytes = 0
  const file = {
    byteLength: whole.byteLength,
    slice(start, end) {
      bytes += end - start
      return whole.slice(start, end)
    },
  }
  const rows = await parquetReadObjects({ file, metadata, compressors, parsers, filter, usePageIndex: true })
  answers.push({ ids: rows.map(row => Number(row.id)), bytes })
}
console.log(JSON.stringify(answers))
