import react from '@vitejs/plugin-react'
import { defineConfig } from 'vitest/config'

const berth = process.env.BERTH ?? 'http://127.0.0.1:8080'

export default defineConfig({
  // Addresses are relative to <base>, which the server sets to its base path.
  base: './',
  plugins: [react()],
  build: {
    assetsInlineLimit: 0, // the Content-Security-Policy allows no data: addresses
    license: { fileName: 'licenses.txt' },
    cssCodeSplit: false,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 800,
    rolldownOptions: {
      output: {
        // Libraries stand apart so that most commits leave their files, and browsers' copies, as they are.
        codeSplitting: {
          groups: [
            { name: 'diff', test: /node_modules.(yaml|diff)\b/ },
            { name: 'libraries', test: /node_modules/ },
            { name: 'app', tags: ['$initial'] },
            { name: 'shared', test: /web.src.(?!editor.Diff|history|changes|bulk)/, minShareCount: 2 },
          ],
        },
      },
    },
  },
  server: { proxy: { '/auth': berth, '/k8s': berth } },
  test: { include: ['src/**/*.test.ts'] },
})
