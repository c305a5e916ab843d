import { Button, useComputedColorScheme, useMantineColorScheme } from '@mantine/core'
import { Languages, Moon, Sun } from 'lucide-react'
import { IconButton, quiet } from '../common/IconButton'
import { language, switchLanguage } from '../i18n'
import { t } from './text'

export function Preferences() {
  const dark = useComputedColorScheme() === 'dark'
  const { toggleColorScheme } = useMantineColorScheme()
  const other = language === 'en' ? 'zh-CN' : 'en'
  return (
    <>
      <Button {...quiet} size="xs" lang={other} leftSection={<Languages size={15} />} onClick={() => switchLanguage(other)}>
        {t.otherLanguage}
      </Button>
      <IconButton icon={dark ? Sun : Moon} label={dark ? t.toLight : t.toDark} onClick={toggleColorScheme} />
    </>
  )
}
