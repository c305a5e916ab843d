import {
  Autocomplete,
  createTheme,
  type CSSVariablesResolver,
  Input,
  Modal,
  Pagination,
  SegmentedControl,
  Select,
  Tooltip,
} from '@mantine/core'
import type { MouseEvent } from 'react'
import { t } from './common/text'

const chinese = '"PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC"'

/** By the second click of a double click, the first may have been answered, or have put another button in its place. */
function ignoreSecondClick(event: MouseEvent) {
  if (event.detail < 2) return
  event.preventDefault()
  event.stopPropagation()
}

export const theme = createTheme({
  fontFamily: `Inter, system-ui, ${chinese}, sans-serif`,
  fontFamilyMonospace: `"JetBrains Mono", ui-monospace, ${chinese}, monospace`,
  fontSizes: { xs: '0.75rem', sm: '0.84375rem', md: '0.875rem' },
  headings: {
    fontWeight: '600',
    sizes: { h1: { fontSize: '1.375rem' }, h2: { fontSize: '0.9375rem' }, h3: { fontSize: '0.84375rem' } },
  },
  primaryColor: 'harbour',
  primaryShade: { light: 6, dark: 6 },
  defaultRadius: 'md',
  respectReducedMotion: true,
  cursorType: 'pointer',
  colors: {
    harbour: ['#eef4ff', '#dde8fe', '#bcd2fb', '#93b6f8', '#7fa9f7', '#4580ea', '#2563d9', '#1d52b8', '#1a4596', '#17356e'],
    red: ['#fef1f1', '#fde0e0', '#fbc2c2', '#ff9f9f', '#ff8f8f', '#e85454', '#c52b2b', '#ad2323', '#8f1f1f', '#701b1b'],
    dark: ['#e3e8f0', '#c2cad8', '#9aa6b9', '#8592a7', '#414f68', '#273144', '#1c2535', '#151d2b', '#0f1521', '#0a0f18'],
  },
  components: {
    Button: { defaultProps: { onClickCapture: ignoreSecondClick }, styles: { root: { fontWeight: 500 } } },
    InputWrapper: Input.Wrapper.extend({ styles: { label: { fontWeight: 500 } } }),
    SegmentedControl: SegmentedControl.extend({ styles: { label: { fontWeight: 500 } } }),
    Modal: Modal.extend({
      defaultProps: {
        closeButtonProps: { 'aria-label': t.close },
        overlayProps: { backgroundOpacity: 0.45 },
        padding: 'var(--dialog-padding)',
        xOffset: 'var(--dialog-margin)',
        yOffset: 'var(--dialog-margin)',
      },
      styles: { title: { fontWeight: 600, fontSize: '1rem' } },
    }),
    ModalHeader: { defaultProps: { role: 'none' } }, // or it would count as a second banner of the page
    Combobox: { defaultProps: { keepMounted: false } },
    Select: Select.extend({ defaultProps: { allowDeselect: false, withScrollArea: false, checkIconPosition: 'right' } }),
    Autocomplete: Autocomplete.extend({ defaultProps: { withScrollArea: false, limit: 50 } }),
    Tooltip: Tooltip.extend({ defaultProps: { multiline: true, maw: 340, events: { hover: true, focus: true, touch: false } } }),
    Pagination: Pagination.extend({ defaultProps: { size: 'sm' } }),
  },
})

/** Mantine's quiet text falls short of WCAG AA contrast, so it takes the page's own. */
const readable = {
  '--mantine-color-dimmed': 'var(--quiet)',
  '--mantine-color-placeholder': 'var(--quiet)',
  '--mantine-color-error': 'var(--danger)',
  '--mantine-color-text': 'var(--ink)',
}

export const cssVariables: CSSVariablesResolver = () => ({ variables: {}, light: readable, dark: readable })
