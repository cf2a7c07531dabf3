// Reads the files in its arguments with hyparquet, and prints what readers.py does.
import { asyncBufferFromFile, parquetReadObjects } from 'hyparquet'
import { compressors } from 'hyparquet-compressors'

const parsers = {
  geometryFromBytes: bytes => bytes,
  geographyFromBytes: bytes => bytes,
  jsonFromBytes: bytes => bytes && Buffer.from(bytes).toString(),
  dateFromDays: days => new Date(days * 86400e3).toISOString().slice(0, 10),
}

function text(value) {
  if (value === null || value === undefined) return 'null'
  if (value instanceof Uint8Array) return Buffer.from(value).toString('hex')
  if (value instanceof Date) return value.toISOString().replace(/\.?0*Z$/, '')
  if (Array.isArray(value)) return `[${value.map(text).join(' ')}]`
  if (typeof value === 'object') return `{${Object.values(value).map(text).join(' ')}}`
  return String(value)
}

for (const path of process.argv.slice(1)) {
  try {
    const file = await asyncBufferFromFile(path)
    const rows = await parquetReadObjects({ file, compressors, parsers, utf8: false })
    const columns = Object.keys(rows[0]).map(name => [name, rows.map(row => text(row[name]))])
    console.log(JSON.stringify({ columns: Object.fromEntries(columns) }))
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }))
  }
}
